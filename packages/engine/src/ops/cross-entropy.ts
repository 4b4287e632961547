import * as tf from '@tensorflow/tfjs-core';
import { tensorOf, valueOf } from '../graph/recorder.js';
import { fused } from './fused.js';

const column = (x: tf.Tensor) => tf.reshape(x, [-1, 1]);
const hot = (targets: tf.Tensor, like: tf.Tensor) => tf.cast(tf.oneHot(targets, like.shape[1]!), 'float32');

/** `x` with one amount added in each row. */
const addAt = fused('AddAt', {
  compute: ([x, targets, amounts]) => tf.add(x, tf.mul(hot(targets, x), column(amounts))),
  emit([x, targets, amounts], _, g) {
    const inputs = [x, column(targets), column(amounts)].map(valueOf);
    return tensorOf(g.emit('ScatterElements', inputs, { axis: 1, reduction: 'add' }), x.shape);
  },
});

const op = fused('CrossEntropy', {
  compute: ([scores, targets]) => tf.neg(tf.sum(tf.mul(tf.logSoftmax(scores), hot(targets, scores)), 1)),
  emit([scores, targets], _, g) {
    const picked = g.emit('GatherElements', [g.emit('LogSoftmax', [valueOf(scores)]), valueOf(column(targets))], {
      axis: 1,
    });
    return tf.neg(tf.reshape(tensorOf(picked, [targets.size, 1]), [-1]));
  },
  gradient: (dy, [scores, targets]) => [() => addAt([tf.mul(tf.softmax(scores), column(dy)), targets, tf.neg(dy)])],
});

/** The negative log-probability of each row's target: `scores` [rows, classes] and `targets` [rows] give [rows]. */
export const crossEntropy = (scores: tf.Tensor, targets: tf.Tensor) => op([scores, targets]);
