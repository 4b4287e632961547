import * as tf from '@tensorflow/tfjs-core';
import type { Graph, Value } from '../graph/graph.js';
import { tensorOf, valueOf } from '../graph/recorder.js';
import type { Parameter } from '../parameter.js';
import { fused } from './fused.js';

/** A weight [out, in] as int8 [in, out], with a scale for each output. */
function quantize({ data, shape: [outputs, inputs] }: Parameter, range: number) {
  const values = new Int8Array(data.length);
  const scales = new Float32Array(outputs);
  const BAND = 32;
  // A band of rows at a time, so that the transposed writes stay in the cache.
  for (let first = 0; first < outputs; first += BAND) {
    const last = Math.min(first + BAND, outputs);
    for (let row = first; row < last; row++) {
      let largest = 1e-20;
      for (let i = row * inputs, end = i + inputs; i < end; i++) {
        const magnitude = Math.abs(data[i]);
        if (magnitude > largest) largest = magnitude;
      }
      scales[row] = largest / range;
      const inverse = 1 / scales[row];
      for (let i = row * inputs, at = row; at < values.length; i++, at += outputs)
        values[at] = ((data[i] * inverse + 128.5) | 0) - 128;
    }
  }
  return { values, scales };
}

/** Each row gets a scale of its own, so a token's result does not depend on its neighbours in the batch. */
function int8Product(x: Value, weight: Parameter, range: number, g: Graph): Value {
  const [zero] = g.share('int8 zero', () => [g.constant('uint8', [], () => Uint8Array.of(128))]);
  const [rows, rowScales] = g.share(`int8 ${x.name}`, () => {
    const largest = g.emit('ReduceMax', [g.emit('Abs', [x]), g.integers([1])]);
    const column = g.emit('Add', [g.emit('Mul', [largest, g.float(1 / 127)]), g.float(1e-20)]);
    const scales = g.emit('Reshape', [column, g.integers([-1])]);
    return [
      g.emit('QuantizeLinear', [x, scales, g.emit('Expand', [zero, g.emit('Shape', [scales])])], { axis: 0 }),
      column,
    ];
  });
  let quantized: ReturnType<typeof quantize> | undefined;
  const part = (name: 'values' | 'scales') => () => (quantized ??= quantize(weight, range))[name];
  const values = g.constant('int8', weight.shape.toReversed(), part('values'));
  const scales = g.constant('float32', [weight.shape[0]], part('scales'));
  values.fixed = scales.fixed = weight;
  return g.emit('Mul', [
    g.emit('com.microsoft:MatMulIntegerToFloat', [rows, values, g.float(1), scales, zero]),
    rowScales,
  ]);
}

const op = fused<{ exact: boolean }>('Dense', {
  compute([x, weight, bias]) {
    const product = tf.matMul(x, weight, false, true);
    return bias ? tf.add(product, bias) : product;
  },
  emit(inputs, { exact }, g) {
    const [x, weight, bias] = inputs.map(valueOf);
    const shape = [inputs[0].shape[0], inputs[1].shape[0]];
    const { int8Range } = g.options;
    if (exact || !int8Range || !weight.fixed)
      return tensorOf(g.emit('Gemm', inputs.map(valueOf), { transB: 1 }), shape);
    const product = int8Product(x, weight.fixed, int8Range, g);
    return tensorOf(bias ? g.emit('Add', [product, bias]) : product, shape);
  },
  gradient: (dy, [x, weight]) => [() => tf.matMul(dy, weight), () => tf.matMul(dy, x, true), () => tf.sum(dy, 0)],
});

/**
 * `x` [rows, in] times `weight` [out, in], plus `bias` [out]. In int8 inference the product is quantized, unless it
 * is `exact`.
 */
export function dense(x: tf.Tensor, weight: tf.Tensor, bias?: tf.Tensor, { exact = false } = {}): tf.Tensor {
  if (x.rank !== 2 || x.shape[1] !== weight.shape[1])
    throw new Error(`dense: an input [${x.shape.join()}] does not fit a weight [${weight.shape.join()}].`);
  return op(bias ? [x, weight, bias] : [x, weight], { exact });
}
