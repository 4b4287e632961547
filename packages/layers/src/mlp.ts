import * as tf from '@tensorflow/tfjs-core';
import { checkSize, linear, MAX_HIDDEN, nested, type Recipe } from './layer.js';

export interface MlpOptions {
  /** By default, the backbone's width. */
  hidden?: number;
  /** Adds the output to the input, and starts as no change. This suits vectors that already mean something. */
  residual?: boolean;
}

/** A prompt encoder of two dense layers with a ReLU between them. */
export const mlp = (options: MlpOptions = {}): Recipe => ({
  kind: 'mlp',
  options,
  build({ backbone: { width }, random }) {
    const { hidden = width, residual = false } = options;
    checkSize("An MLP's hidden size", hidden, MAX_HIDDEN);
    const up = linear(width, hidden, random, Math.SQRT2);
    const down = linear(hidden, width, random, residual ? 0 : 1);
    const change = (x: tf.Tensor) => down.apply(tf.relu(up.apply(x)));
    return { parameters: nested({ up, down }), apply: residual ? (x) => tf.add(x, change(x)) : change };
  },
});
