import * as tf from '@tensorflow/tfjs-core';
import { tensorOf, valueOf } from '../graph/recorder.js';
import { fused } from './fused.js';

const exact = fused('Gelu', {
  compute: ([x]) => tf.mul(tf.mul(x, 0.5), tf.add(tf.erf(tf.mul(x, Math.SQRT1_2)), 1)),
  emit([x], _, g) {
    const { op, inputs = [] } = valueOf(x).producer ?? {};
    const biased = op === 'Add' && inputs[1].fixed?.shape.join() === String(x.shape.at(-1));
    // The tanh form is a third faster, and within 0.001, which is far below a step of int8.
    const name = g.options.int8Range ? 'FastGelu' : biased ? 'BiasGelu' : 'Gelu';
    return tensorOf(g.emit(`com.microsoft:${name}`, biased ? inputs : [valueOf(x)]), x.shape);
  },
  gradient: (dy, [x]) => [
    () => {
      const z = tf.mul(x, Math.SQRT1_2);
      const density = tf.exp(tf.sub(Math.log(2 / Math.sqrt(Math.PI)), tf.square(z)));
      return tf.mul(dy, tf.mul(tf.add(tf.add(tf.erf(z), tf.mul(z, density)), 1), 0.5));
    },
  ],
});

// With tanh written as a sigmoid, the approximation is x * sigmoid(x * (LINEAR + CUBIC * x * x)).
const LINEAR = 2 * Math.sqrt(2 / Math.PI);
const CUBIC = 0.044715 * LINEAR;
const polynomial = (x: tf.Tensor, square: tf.Tensor, cubic: number) => tf.mul(x, tf.add(tf.mul(square, cubic), LINEAR));

const approximate = fused('TanhGelu', {
  compute: ([x]) => tf.mul(x, tf.sigmoid(polynomial(x, tf.square(x), CUBIC))),
  emit: ([x], _, g) => tensorOf(g.emit('com.microsoft:FastGelu', [valueOf(x)]), x.shape),
  gradient: (dy, [x]) => [
    () => {
      const square = tf.square(x);
      const gate = tf.sigmoid(polynomial(x, square, CUBIC));
      return tf.mul(tf.mul(dy, gate), tf.add(tf.mul(tf.sub(1, gate), polynomial(x, square, 3 * CUBIC)), 1));
    },
  ],
});

export const gelu = (x: tf.Tensor) => exact([x]);

/** The tanh approximation of GELU, which Flan-T5 was trained with. */
export const tanhGelu = (x: tf.Tensor) => approximate([x]);
