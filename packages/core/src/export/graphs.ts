/** The ONNX files of each kind of model, and how far their outputs are from the model's own. */
import { decodeTargets, encodeRows, encodeSources, Encoder, upTo } from '@ie-prompt/backbones';
import { floats, type Precision, runOnnx, type Signature, writeOnnx } from '@ie-prompt/engine';
import type { Fields } from '@ie-prompt/templates';
import * as tf from '@tensorflow/tfjs-core';
import { join } from 'node:path';
import type { Cloze } from '../models/cloze.js';
import type { Seq2Seq } from '../models/seq2seq.js';
import { type Grid, type GridTensors, type Inputs, padded } from './inputs.js';

export interface Job {
  folder: string;
  precision: Precision;
  inputs: Inputs;
  samples: Fields<string>[];
  /** The samples as the files take them. */
  grid: Grid;
}

export interface Written {
  files: Record<string, Signature>;
  /** What else a reader of the files needs to know. */
  facts: Record<string, unknown>;
  /** Probabilities for the samples: from the files, and from the model. */
  found: number[];
  expected: number[];
}

export type Writer = (job: Job) => Promise<Written>;

const int = (value: number) => tf.scalar(value, 'int32');

/** The first place of `id` in each row. */
const placeOf = (ids: tf.Tensor, id: number) => tf.argMax(tf.cast(tf.equal(ids, int(id)), 'float32'), 1);

/** `lead` is what a T5's decoder reads before its answer. `probabilities` is the verbalizer. */
export function clozeWriter(model: Cloze, lead: number[], probabilities: (states: tf.Tensor) => tf.Tensor): Writer {
  const { backbone, definition } = model;
  function statesOf(embeddings: tf.Tensor, { input_ids: ids, attention_mask: mask }: GridTensors) {
    const [batch] = ids.shape;
    if (backbone instanceof Encoder) {
      const { special } = backbone.tokenizer;
      const read = definition.readFirst ? int(0) : placeOf(ids, special.mask!);
      const context = definition.shared ? tf.add(placeOf(ids, special.end), int(1)) : undefined;
      return encodeRows(backbone, embeddings, mask, read, context);
    }
    const leads = tf.tile(tf.tensor2d([lead], undefined, 'int32'), [batch, 1]);
    const states = decodeTargets(backbone, leads, encodeSources(backbone, embeddings, mask), mask);
    return tf.gather(states, tf.add(tf.mul(upTo(batch), int(lead.length)), int(lead.length - 1)));
  }

  return async ({ folder, precision, inputs, samples, grid }) => {
    const file = join(folder, 'model.onnx');
    const graph = (given: GridTensors) => ({ probabilities: probabilities(statesOf(inputs.embed(given), given)) });
    const files = { 'model.onnx': await writeOnnx(file, graph, grid, precision) };
    const fallback = model.ownParameters['thresholds.fallback']?.data[0];
    const choice = definition.multiLabel
      ? `Choose every label above 0.5. If there is none, choose the likeliest if it is above ${fallback}.`
      : 'Choose the likeliest label.';
    const predictions = await model.predict(samples, { precision });
    return {
      files,
      facts: { labels: model.labels, output: `"probabilities" has a column for each of "labels". ${choice}` },
      found: [...(await runOnnx(file, grid)).probabilities.data],
      expected: predictions.flatMap(({ scores }) => model.labels.map((label) => scores[label])),
    };
  };
}

const CHECKED_TOKENS = 4;

function probabilityOf(token: number, scores: Float32Array): number {
  return 1 / scores.reduce((total, score) => total + Math.exp(score - scores[token]), 0);
}

export function seq2seqWriter(model: Seq2Seq): Writer {
  const t5 = model.backbone;
  const [start, end] = [t5.config.decoder_start_token_id, t5.tokenizer.special.end];

  return async ({ folder, precision, inputs, samples, grid }) => {
    const [encoder, decoder] = ['encoder.onnx', 'decoder.onnx'].map((name) => join(folder, name));
    const encode = (given: GridTensors) => {
      const states = encodeSources(t5, inputs.embed(given), given.attention_mask);
      return { encoder_states: tf.reshape(states, [...given.input_ids.shape, t5.width]) };
    };
    const encoding = await writeOnnx(encoder, encode, grid, precision);

    const generations = await model.predict(samples, { maxTokens: CHECKED_TOKENS, precision });
    const { data, shape } = (await runOnnx(encoder, grid)).encoder_states;
    const feeds = {
      decoder_input_ids: padded(
        generations.map(({ tokens }) => [start, ...tokens.slice(0, -1)]),
        'steps',
      ),
      encoder_states: floats(data, ['batch', shape[0]], ['length', shape[1]], t5.width),
      attention_mask: grid.attention_mask,
    };
    const decode = ({
      decoder_input_ids: ids,
      encoder_states,
      attention_mask,
    }: Record<keyof typeof feeds, tf.Tensor>) => {
      const states = decodeTargets(t5, ids, tf.reshape(encoder_states, [-1, t5.width]), attention_mask);
      return { logits: tf.reshape(t5.scores(states), [...ids.shape, -1]) };
    };
    const files = { 'encoder.onnx': encoding, 'decoder.onnx': await writeOnnx(decoder, decode, feeds, precision) };

    const { logits } = await runOnnx(decoder, feeds);
    const [, steps, words] = logits.shape;
    const scoresAt = (place: number) => logits.data.subarray(place * words, (place + 1) * words);
    const output =
      'Run the encoder once. Give the decoder "startId" and the tokens so far, and take the next token from the ' +
      'logits of the last step, until it is "endId".';
    return {
      files,
      facts: { output, startId: start, endId: end },
      found: generations.flatMap(({ tokens }, row) =>
        tokens.map((token, i) => probabilityOf(token, scoresAt(row * steps + i))),
      ),
      expected: generations.flatMap(({ probabilities }) => probabilities),
    };
  };
}
