import { crossEntropy } from '@ie-prompt/engine';
import * as tf from '@tensorflow/tfjs-core';

/** A target that does not count. */
export const IGNORED = -1;

export interface TokenLossOptions {
  reduction?: 'mean' | 'sum';
}

/** Cross-entropy of `scores` [tokens, vocabulary] for the ids in `targets` [tokens]. With no target it is 0. */
export function sequenceLoss(
  scores: tf.Tensor,
  targets: tf.Tensor,
  { reduction = 'mean' }: TokenLossOptions = {},
): tf.Tensor {
  const zero = tf.scalar(0, 'int32');
  const counted = tf.cast(tf.greaterEqual(targets, zero), 'float32');
  const total = tf.sum(tf.mul(crossEntropy(scores, tf.maximum(targets, zero)), counted));
  return reduction === 'sum' ? total : tf.div(total, tf.maximum(tf.sum(counted), 1));
}

/** The same loss, over the masked tokens of an encoder. */
export const maskedTokenLoss = sequenceLoss;
