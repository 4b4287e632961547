import type { Backbone } from '@ie-prompt/backbones';
import { Parameter } from '@ie-prompt/engine';
import * as tf from '@tensorflow/tfjs-core';
import type { Layer, LayerContext } from './layer.js';
import { idsOf, mixRows, sharesOf } from './words.js';

/** Some vectors in a row, and where they start. */
export interface Span {
  count: number;
  init?: 'random' | 'vocabulary' | { text: string };
}

/** Subword vocabularies list their commonest tokens early. */
const COMMON_TOKENS = 5000;

/**
 * The typical size of an embedding's entries: about 0.1 in RoBERTa and 20 in T5. Prompts are kept in this unit, so one
 * learning rate suits every backbone. It is a parameter because it must outlast changes to the embeddings.
 */
export function embeddingUnit({ embeddings: { data } }: Backbone): Parameter {
  const stride = Math.ceil(data.length / 50_000) | 1;
  let [squares, count] = [0, 0];
  for (let i = 0; i < data.length; i += stride, count++) squares += data[i] ** 2;
  return Object.assign(new Parameter([], Float32Array.of(Math.sqrt(squares / count))), { trainable: false });
}

/** The tokens to average for each vector. A text is repeated to fill its vectors, or shared out among them. */
async function sources({ count, init }: Span, { backbone, random }: LayerContext): Promise<number[][]> {
  const common = Math.min(COMMON_TOKENS, backbone.embeddings.shape[0]);
  if (typeof init !== 'object')
    return Array.from({ length: count }, () => (init === 'vocabulary' ? [random.below(common)] : []));
  const [ids] = await idsOf(backbone, [init.text]);
  const bound = (i: number) => Math.floor((i * ids.length) / count);
  return Array.from({ length: count }, (_, i) =>
    ids.length < count ? [ids[i % ids.length]] : ids.slice(bound(i), bound(i + 1)),
  );
}

/** Trainable vectors, [total count, width], in units of `unit`. */
export async function softVectors(spans: Span[], unit: Parameter, context: LayerContext): Promise<Parameter> {
  const { width, embeddings } = context.backbone;
  const rows: number[][] = [];
  for (const span of spans) rows.push(...(await sources(span, context)));
  const values = new Float32Array(rows.length * width);
  rows.forEach((ids, row) => {
    const start = mixRows(embeddings, sharesOf([ids]));
    values.set(
      start.map((value) => (ids.length > 0 ? value / unit.data[0] : context.random.normal())),
      row * width,
    );
  });
  return new Parameter([rows.length, width], values);
}

/** From vectors in units of `unit`, through an optional encoder, to embeddings. */
export const toEmbeddings = (vectors: tf.Tensor, unit: Parameter, encoder?: Layer) =>
  tf.mul(encoder ? encoder.apply(vectors) : vectors, unit.tensor);
