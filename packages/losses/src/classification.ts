import * as tf from '@tensorflow/tfjs-core';

/**
 * Cross-entropy over one softmax. `scores` and `labels` are [examples, labels], with a 1 for each right label. An
 * example with several shares its weight between them.
 */
export function verbalizerLoss(scores: tf.Tensor, labels: tf.Tensor): tf.Tensor {
  const shares = tf.div(labels, tf.maximum(tf.sum(labels, 1, true), 1));
  return tf.neg(tf.mean(tf.sum(tf.mul(tf.logSoftmax(scores), shares), 1)));
}

/** Binary cross-entropy with a sigmoid for each label: the sum over labels, and the mean over examples. */
export function multiLabelLoss(scores: tf.Tensor, labels: tf.Tensor): tf.Tensor {
  return tf.mean(tf.sum(tf.sub(tf.softplus(scores), tf.mul(scores, labels)), 1));
}
