import { z } from 'zod';
import type { Shapes } from './weights.js';

const size = z.int().positive();

export const t5ConfigSchema = z
  .object({
    vocab_size: size,
    d_model: size,
    d_kv: size,
    d_ff: size,
    num_heads: size,
    num_layers: size.max(256),
    num_decoder_layers: size.max(256).nullish(),
    n_positions: size.default(512),
    relative_attention_num_buckets: size.default(32),
    relative_attention_max_distance: size.default(128),
    layer_norm_epsilon: z.number().default(1e-6),
    dropout_rate: z.number().default(0.1),
    decoder_start_token_id: z.int().default(0),
    feed_forward_proj: z.enum(['relu', 'gated-gelu']).default('relu'),
    tie_word_embeddings: z.boolean().default(true),
    scale_decoder_outputs: z.boolean().optional(),
  })
  .transform((config) => ({
    ...config,
    layers: { encoder: config.num_layers, decoder: config.num_decoder_layers ?? config.num_layers },
    gated: config.feed_forward_proj === 'gated-gelu',
    // The original T5 shares its head with its embeddings, and scales the decoder's output to suit.
    scaled: config.scale_decoder_outputs ?? config.tie_word_embeddings,
  }));

export type T5Config = z.infer<typeof t5ConfigSchema>;
export type Stack = 'encoder' | 'decoder';

/** Copies of the shared embeddings, and a table that the original checkpoints hold but never use. */
export const UNUSED = /\.embed_tokens\.weight$|EncDecAttention\.relative_attention_bias/;

export const positionTable = (stack: Stack) => `${stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight`;

export function t5Shapes(config: T5Config): Shapes {
  const { d_model: width, d_ff: inner } = config;
  const mixed = config.num_heads * config.d_kv;
  const shapes: Shapes = { 'shared.weight': [config.vocab_size, width] };
  if (!config.scaled) shapes['lm_head.weight'] = [config.vocab_size, width];
  for (const stack of ['encoder', 'decoder'] as const) {
    shapes[positionTable(stack)] = [config.relative_attention_num_buckets, config.num_heads];
    shapes[`${stack}.final_layer_norm.weight`] = [width];
    const attentions = stack === 'encoder' ? ['SelfAttention'] : ['SelfAttention', 'EncDecAttention'];
    for (let block = 0; block < config.layers[stack]; block++) {
      const layer = (i: number) => `${stack}.block.${block}.layer.${i}`;
      for (let i = 0; i <= attentions.length; i++) shapes[`${layer(i)}.layer_norm.weight`] = [width];
      for (const [i, kind] of attentions.entries()) {
        for (const part of 'qkv') shapes[`${layer(i)}.${kind}.${part}.weight`] = [mixed, width];
        shapes[`${layer(i)}.${kind}.o.weight`] = [width, mixed];
      }
      const feedForward = `${layer(attentions.length)}.DenseReluDense`;
      for (const part of config.gated ? ['wi_0', 'wi_1'] : ['wi'])
        shapes[`${feedForward}.${part}.weight`] = [inner, width];
      shapes[`${feedForward}.wo.weight`] = [width, inner];
    }
  }
  return shapes;
}

/**
 * The row of the position table for a key that is `offset` tokens after its query: one row for each near distance,
 * then logarithmically wider ones. In the decoder a later key gets the row after the last, which hides it.
 */
export function positionBuckets(config: T5Config, stack: Stack): (offset: number) => number {
  const { relative_attention_num_buckets: rows, relative_attention_max_distance: far } = config;
  const side = stack === 'encoder' ? rows >> 1 : rows;
  const near = side >> 1;
  const byDistance = Int32Array.from({ length: far + 1 }, (_, distance) => {
    // The addend keeps a distance that lies exactly on a boundary from being rounded below it.
    const wider = Math.floor((Math.log(distance / near) / Math.log(far / near)) * (side - near) + 1e-9);
    return distance < near ? distance : Math.min(near + wider, side - 1);
  });
  if (stack === 'decoder') return (offset) => (offset > 0 ? rows : byDistance[Math.min(-offset, far)]);
  return (offset) => (offset > 0 ? side + byDistance[Math.min(offset, far)] : byDistance[Math.min(-offset, far)]);
}
