import * as tf from '@tensorflow/tfjs-core';
import { ELEMENT } from '../graph/onnx.js';
import { tensorOf } from '../graph/recorder.js';
import { fused } from './fused.js';

const size = fused<number>('Size', {
  compute: (_, size) => tf.scalar(size),
  isStandard: () => true,
  emit: (_, size, g) => tensorOf(g.emit('Cast', [g.emit('Squeeze', [g.sizes([size])])], { to: ELEMENT.float32 }), []),
});

/** The number of elements along some axes, as a float scalar. Unlike `x.shape`, it may be used in arithmetic. */
export const sizeOf = (x: tf.Tensor, axis: number | number[]) =>
  size([], tf.util.sizeFromShape(tf.util.parseAxisParam(axis, x.shape).map((i) => x.shape[i])));
