/** BERT and RoBERTa, with the masked-token head. They differ only in their names and their first position. */
import {
  attention,
  attentionWeights,
  blockFeed,
  type Device,
  dropout,
  floats,
  gelu,
  HIDDEN,
  ints,
  layerNorm,
  type Parameter,
  type Tensors,
} from '@ie-prompt/engine';
import * as tf from '@tensorflow/tfjs-core';
import { z } from 'zod';
import { Backbone, parseConfig } from './backbone.js';
import type { Checkpoint } from './checkpoint.js';
import type { Shapes } from './weights.js';

const size = z.int().positive();
export const configSchema = z.object({
  model_type: z.string(),
  vocab_size: size,
  hidden_size: size,
  intermediate_size: size,
  num_hidden_layers: size.max(256),
  num_attention_heads: size,
  max_position_embeddings: size,
  type_vocab_size: size.default(2),
  pad_token_id: z.int().default(1),
  layer_norm_eps: z.number().default(1e-12),
  hidden_dropout_prob: z.number().default(0.1),
  attention_probs_dropout_prob: z.number().default(0.1),
  hidden_act: z.literal('gelu').optional(),
  position_embedding_type: z.literal('absolute').optional(),
  tie_word_embeddings: z.literal(true).optional(),
  is_decoder: z.literal(false).optional(),
});
type Config = z.infer<typeof configSchema>;

const BERT = {
  body: 'bert',
  transform: 'cls.predictions.transform.dense',
  norm: 'cls.predictions.transform.LayerNorm',
  bias: 'cls.predictions.bias',
};
const ROBERTA = { body: 'roberta', transform: 'lm_head.dense', norm: 'lm_head.layer_norm', bias: 'lm_head.bias' };

/** Heads for other pretraining tasks, and copies of tied weights. */
const UNUSED = /\.pooler\.|^cls\.seq_relationship\.|^(lm_head|cls\.predictions)\.decoder\./;

function shapesOf(config: Config, names: typeof BERT): Shapes {
  const { hidden_size: width, intermediate_size: inner } = config;
  const linear = (name: string, out = width, from = width) => ({
    [`${name}.weight`]: [out, from],
    [`${name}.bias`]: [out],
  });
  const norm = (name: string) => ({ [`${name}.weight`]: [width], [`${name}.bias`]: [width] });
  const layers = Array.from({ length: config.num_hidden_layers }, (_, i) => `${names.body}.encoder.layer.${i}`);
  return Object.assign(
    {
      [`${names.body}.embeddings.word_embeddings.weight`]: [config.vocab_size, width],
      [`${names.body}.embeddings.position_embeddings.weight`]: [config.max_position_embeddings, width],
      [`${names.body}.embeddings.token_type_embeddings.weight`]: [config.type_vocab_size, width],
      ...norm(`${names.body}.embeddings.LayerNorm`),
      ...linear(names.transform),
      ...norm(names.norm),
      [names.bias]: [config.vocab_size],
    },
    ...layers.flatMap((layer) => [
      ...['self.query', 'self.key', 'self.value', 'output.dense'].map((part) => linear(`${layer}.attention.${part}`)),
      norm(`${layer}.attention.output.LayerNorm`),
      linear(`${layer}.intermediate.dense`, inner, width),
      linear(`${layer}.output.dense`, width, inner),
      norm(`${layer}.output.LayerNorm`),
    ]),
  ) as Shapes;
}

/** One sequence of a packed batch. */
export interface EncoderSequence {
  /** The position of each token, counted from 0. */
  positions: number[];
  /** The tokens whose final states are wanted, at least one. The last layer computes no others. */
  read: number[];
  /** Whether a token may attend to another. Without it, all may. */
  sees?: (query: number, key: number) => boolean;
}

export type EncoderLayout = ReturnType<Encoder['layout']>;

type Attend = (
  q: tf.Tensor,
  k: tf.Tensor,
  v: tf.Tensor,
  options: { heads: number; dropout: number },
  isLast: boolean,
) => tf.Tensor;

export class Encoder extends Backbone {
  readonly maxLength: number;
  readonly embeddings: Parameter;
  readonly head: Backbone['head'];
  readonly attention: Backbone['attention'];
  /** The row of the position table at which a sequence starts. */
  readonly firstPosition: number;
  readonly #config: Config;
  readonly #names: typeof BERT;

  constructor(checkpoint: Checkpoint, device: Device) {
    const config = parseConfig(checkpoint, configSchema);
    const names = config.model_type === 'bert' ? BERT : ROBERTA;
    const weights = [...checkpoint.weights]
      .filter(([name]) => !UNUSED.test(name))
      .map(([name, weight]) => [name.replace(/\.gamma$/, '.weight').replace(/\.beta$/, '.bias'), weight] as const);
    super({ ...checkpoint, weights: new Map(weights) }, shapesOf(config, names), device);
    this.#config = config;
    this.#names = names;
    this.firstPosition = names === BERT ? 0 : config.pad_token_id + 1;
    this.maxLength = config.max_position_embeddings - this.firstPosition;
    this.embeddings = this.parameters[`${names.body}.embeddings.word_embeddings.weight`];
    this.head = { weight: this.embeddings, bias: this.parameters[names.bias] };
    this.attention = { layers: config.num_hidden_layers, width: config.hidden_size };
  }

  /** The feeds that tell `encode` how a batch is packed. */
  layout(sequences: EncoderSequence[]) {
    const lengths = sequences.map(({ positions }) => positions.length);
    const prefix = this.prefixLayout(lengths);
    const keys = lengths.map((length) => prefix.length + length);
    const pattern = (name: string, queries: number[][]) => {
      const counts = queries.map((list) => list.length);
      const blocks = blockFeed('sequences', counts, keys);
      if (!sequences.some(({ sees }) => sees)) return { blocks };
      const bias = new Float32Array(blocks.data.at(-1)!);
      let cell = 0;
      for (const [i, { sees }] of sequences.entries())
        for (const query of queries[i])
          for (let key = -prefix.length; key < lengths[i]; key++, cell++)
            if (sees && key >= 0 && !sees(query, key)) bias[cell] = HIDDEN;
      return { blocks, bias: floats(bias, 1, name) };
    };
    let start = 0;
    const read = sequences.flatMap(({ read }, i) => {
      const first = start;
      start += lengths[i];
      return read.map((token) => first + token);
    });
    const positions = sequences.flatMap(({ positions }) => positions.map((position) => position + this.firstPosition));
    return {
      positions: ints(positions, 'tokens'),
      read: ints(read, 'read'),
      keys: prefix.order,
      all: pattern(
        'cells',
        sequences.map(({ positions }) => [...positions.keys()]),
      ),
      last: pattern(
        'read cells',
        sequences.map(({ read }) => read),
      ),
    };
  }

  /** From embeddings [tokens, width] to the final states of the tokens that are read, [read, width]. */
  encode(embeddings: tf.Tensor, layout: Tensors<EncoderLayout>): tf.Tensor {
    return this.stack(embeddings, layout, (q, k, v, options, isLast) =>
      attention(q, k, v, { ...options, ...(isLast ? layout.last : layout.all), fewQueries: isLast }),
    );
  }

  /** For one sequence with one token to read: its final state, and its attention in the last layer, over all heads. */
  inspect(embeddings: tf.Tensor, layout: Tensors<EncoderLayout>) {
    let weights!: tf.Tensor;
    const state = this.stack(embeddings, layout, (q, k, v, { heads }, isLast) => {
      const byHead = (x: tf.Tensor) => tf.transpose(tf.reshape(x, [x.shape[0], heads, -1]), [1, 0, 2]);
      if (isLast) weights = tf.mean(attentionWeights(byHead(q), byHead(k)), 0);
      return attention(q, k, v, { heads, ...(isLast ? layout.last : layout.all) });
    });
    return { state, weights };
  }

  /** As `encode`, with any way to attend. The last layer's queries are only those of the tokens that are read. */
  stack(embeddings: tf.Tensor, layout: Pick<Tensors<EncoderLayout>, 'positions' | 'read' | 'keys'>, attend: Attend) {
    const { num_hidden_layers: layers, num_attention_heads: heads, attention_probs_dropout_prob } = this.#config;
    const { body } = this.#names;
    const drop = (x: tf.Tensor) => dropout(x, this.#config.hidden_dropout_prob);
    const addAndNorm = (name: string, x: tf.Tensor, residual: tf.Tensor) =>
      this.#norm(`${name}.LayerNorm`, tf.add(residual, drop(this.linear(`${name}.dense`, x))));

    const places = tf.gather(this.weight(`${body}.embeddings.position_embeddings.weight`), layout.positions);
    const segment = tf.slice(this.weight(`${body}.embeddings.token_type_embeddings.weight`), 0, 1);
    let x = drop(this.#norm(`${body}.embeddings.LayerNorm`, tf.add(tf.add(embeddings, segment), places)));
    for (let i = 0; i < layers; i++) {
      const layer = `${body}.encoder.layer.${i}`;
      const isLast = i === layers - 1;
      const wanted = isLast ? tf.gather(x, layout.read) : x;
      const q = tf.mul(this.linear(`${layer}.attention.self.query`, wanted), (this.width / heads) ** -0.5);
      const own = ['key', 'value'].map((part) => this.linear(`${layer}.attention.self.${part}`, x));
      const [k, v] = this.prefixed(i, own, layout.keys);
      const mixed = attend(q, k, v, { heads, dropout: attention_probs_dropout_prob }, isLast);
      x = addAndNorm(`${layer}.attention.output`, mixed, wanted);
      x = addAndNorm(`${layer}.output`, gelu(this.linear(`${layer}.intermediate.dense`, x)), x);
    }
    return x;
  }

  /** The masked-token head up to its last product. */
  project(states: tf.Tensor): tf.Tensor {
    return this.#norm(this.#names.norm, gelu(this.linear(this.#names.transform, states)));
  }

  #norm(name: string, x: tf.Tensor): tf.Tensor {
    return layerNorm(x, this.weight(`${name}.weight`), this.weight(`${name}.bias`), this.#config.layer_norm_eps);
  }
}
