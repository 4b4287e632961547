import { HIDDEN } from '@ie-prompt/engine';
import * as tf from '@tensorflow/tfjs-core';

export interface ContrastiveOptions {
  temperature?: number;
  /**
   * `averaged` is Khosla et al.'s: states of unit length, and the mean over each anchor's positives. `summed` uses the
   * states as they are and sums over positives, as KEPT's equation 8 is printed.
   */
  form?: 'averaged' | 'summed';
}

/** 1 where two rows are equal. */
function equalRows(x: tf.Tensor): tf.Tensor {
  const rows = tf.reshape(tf.cast(x, 'float32'), [x.shape[0], -1]);
  const distance = tf.sum(tf.abs(tf.sub(tf.expandDims(rows, 1), tf.expandDims(rows, 0))), 2);
  return tf.cast(tf.equal(distance, 0), 'float32');
}

/**
 * Pulls together the `states` [examples, width] that have equal `labels`, and pushes the others apart. Labels are ids
 * [examples] or sets [examples, labels].
 */
export function supervisedContrastive(
  states: tf.Tensor,
  labels: tf.Tensor,
  options: ContrastiveOptions = {},
): tf.Tensor {
  const { temperature = 0.07, form = 'averaged' } = options;
  const self = equalRows(tf.range(0, states.shape[0]));
  const positives = tf.sub(equalRows(labels), self);
  const points =
    form === 'summed' ? states : tf.mul(states, tf.rsqrt(tf.add(tf.sum(tf.square(states), 1, true), 1e-24)));
  const similarity = tf.add(tf.div(tf.matMul(points, points, false, true), temperature), tf.mul(self, HIDDEN));
  const pull = tf.neg(tf.sum(tf.mul(tf.logSoftmax(similarity), positives), 1));
  if (form === 'summed') return tf.mean(pull);
  // An anchor without a positive has nothing to be drawn to, so it does not count in the mean.
  const counts = tf.sum(positives, 1);
  return tf.div(tf.sum(tf.div(pull, tf.maximum(counts, 1))), tf.maximum(tf.sum(tf.minimum(counts, 1)), 1));
}
