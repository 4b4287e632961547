import * as tf from '@tensorflow/tfjs-core';
import type { Graph } from '../graph/graph.js';
import { tensorOf, valueOf } from '../graph/recorder.js';
import { fused } from './fused.js';

interface Settings {
  epsilon: number;
  /** Layer norm subtracts each row's mean. RMS norm does not. */
  centred: boolean;
}

/** The normalised rows, and the inverse of each row's spread. */
function compute([x, gain, bias]: tf.Tensor[], { epsilon, centred }: Settings) {
  const shifted = centred ? tf.sub(x, tf.mean(x, 1, true)) : x;
  const inverse = tf.rsqrt(tf.add(tf.mean(tf.square(shifted), 1, true), epsilon));
  const scaled = tf.mul(tf.mul(shifted, inverse), gain);
  return [bias ? tf.add(scaled, bias) : scaled, inverse];
}

const inverseRms = (x: tf.Tensor, epsilon: number) =>
  tf.rsqrt(tf.add(tf.div(tf.sum(tf.square(x), 1, true), x.shape[1]!), epsilon));

function emit(inputs: tf.Tensor[], { epsilon, centred }: Settings, g: Graph) {
  const [[x], values, attributes] = [inputs, inputs.map(valueOf), { epsilon: { float: epsilon } }];
  // The second output of this op is the inverse spread on the CPU, but the row's mean on WebGPU.
  if (!centred)
    return [tensorOf(g.emit('SimplifiedLayerNormalization', values, attributes), x.shape), inverseRms(x, epsilon)];
  const [normed, , inverse] = g.emitAll('LayerNormalization', values, 3, attributes);
  return [tensorOf(normed, x.shape), tensorOf(inverse, [x.shape[0], 1])];
}

const withSpread = fused<Settings, tf.Tensor[]>('NormWithSpread', {
  compute,
  emit,
  isStandard: ({ centred }) => centred,
});

/** ONNX Runtime's own norms are not vectorised. Beside int8 products that shows, and these forms take half the time. */
function emitForInt8([x, gain, bias]: tf.Tensor[], { epsilon, centred }: Settings, g: Graph) {
  if (centred) {
    const inputs = [tf.expandDims(x, 1), tf.ones([1]), tf.zeros([1])].map(valueOf);
    const unit = g.emit('InstanceNormalization', inputs, { epsilon: { float: epsilon } });
    return tf.add(tf.mul(tf.reshape(tensorOf(unit, [x.shape[0], 1, gain.size]), x.shape), gain), bias);
  }
  const rows = tf.mul(x, gain);
  const inverse = inverseRms(x, epsilon);
  const [normed, factors] = [tf.mul(rows, inverse), [valueOf(rows), valueOf(inverse)] as const];
  valueOf(normed).factored = () => factors;
  return normed;
}

const norm = fused<Settings>('Norm', {
  compute: (inputs, settings) => withSpread(inputs, settings)[0],
  emit: (inputs, settings, g) =>
    g.options.int8Range ? emitForInt8(inputs, settings, g) : withSpread(inputs, settings)[0],
  isStandard: () => true,
  gradient(dy, [x, gain], settings) {
    const [unit, inverse] = withSpread([x, tf.onesLike(gain)], settings);
    const along = tf.mul(dy, unit);
    // The mean over a row of `rows` times the gain, as one product.
    const meanWithGain = (rows: tf.Tensor) => tf.matMul(rows, tf.reshape(tf.div(gain, gain.size), [-1, 1]));
    const dx = () => {
      const free = tf.sub(tf.mul(dy, gain), tf.mul(unit, meanWithGain(along)));
      return tf.mul(settings.centred ? tf.sub(free, meanWithGain(dy)) : free, inverse);
    };
    return [dx, () => tf.sum(along, 0), () => tf.sum(dy, 0)];
  },
});

/** Layer normalisation of `x` [rows, width]. */
export const layerNorm = (x: tf.Tensor, gain: tf.Tensor, bias: tf.Tensor, epsilon = 1e-5) =>
  norm([x, gain, bias], { epsilon, centred: true });

/** Root-mean-square normalisation of `x` [rows, width], as in T5. */
export const rmsNorm = (x: tf.Tensor, gain: tf.Tensor, epsilon = 1e-6) => norm([x, gain], { epsilon, centred: false });
