import * as tf from '@tensorflow/tfjs-core';
import type { Graph, Value } from '../graph/graph.js';
import { ELEMENT } from '../graph/onnx.js';
import { tensorOf, valueOf } from '../graph/recorder.js';
import type { Parameter } from '../parameter.js';
import { fused } from './fused.js';

/** Rows that are transposed together, so that reads and writes both stay in the cache. */
const BAND = 8;

/** A weight [out, in] as int8 [in, out], with a scale for each output. */
function quantize({ data, shape: [outputs, inputs] }: Parameter, range: number) {
  const values = new Int8Array(data.length);
  const scales = new Float32Array(outputs);
  const inverses = new Float64Array(BAND);
  for (let first = 0; first < outputs; first += BAND) {
    const rows = Math.min(BAND, outputs - first);
    for (let row = 0; row < rows; row++) {
      let largest = 1e-20;
      for (let i = (first + row) * inputs, end = i + inputs; i < end; i++) {
        const magnitude = Math.abs(data[i]);
        if (magnitude > largest) largest = magnitude;
      }
      scales[first + row] = largest / range;
      inverses[row] = 1 / scales[first + row];
    }
    for (let column = 0; column < inputs; column++)
      for (
        let row = 0, from = first * inputs + column, to = column * outputs + first;
        row < rows;
        row++, from += inputs
      )
        values[to + row] = ((data[from] * inverses[row] + 128.5) | 0) - 128;
  }
  return { values, scales };
}

/** The least that an activation function can give. */
const FLOORS = new Map(Object.entries({ Relu: 0, 'com.microsoft:Gelu': -0.17, 'com.microsoft:BiasGelu': -0.17 }));

/** Each row gets a scale of its own, so a token's result does not depend on its neighbours in the batch. */
function quantizeRows(x: Value, count: number, g: Graph): Value[] {
  const floor = FLOORS.get(x.producer?.op ?? '');
  const [high, low] = ['ReduceMax', 'ReduceMin'].map((op) => g.emit(op, [x, g.integers([1])]));
  const largest = g.emit('Max', [high, floor === undefined ? g.emit('Neg', [low]) : g.float(-floor), g.float(1e-20)]);
  // Values that are never negative can use all 255 steps.
  const [origin, steps] = floor === 0 ? [0, 255] : [128, 127];
  const [zero, zeros] = g.share(`int8 origin ${origin} ${count}`, () => {
    const zero = g.constant('uint8', [], () => Uint8Array.of(origin));
    return [zero, g.emit('Expand', [zero, g.sizes([count])])];
  });
  const column = g.emit('Mul', [largest, g.float(1 / steps)]);
  const scales = g.emit('Reshape', [column, g.integers([-1])]);
  return [g.emit('QuantizeLinear', [x, scales, zeros], { axis: 0 }), column, zero];
}

function int8Product(x: Value, count: number, weight: Parameter, range: number, g: Graph): Value {
  const [rows, rowScales, zero] = g.share(`int8 ${x.name}`, () => quantizeRows(x, count, g));
  let quantized: ReturnType<typeof quantize> | undefined;
  const part = (name: 'values' | 'scales') => () => (quantized ??= quantize(weight, range))[name];
  const values = g.constant('int8', weight.shape.toReversed(), part('values'));
  const scales = g.constant('float32', [weight.shape[0]], part('scales'));
  values.fixed = scales.fixed = weight;
  if (!g.options.portable) return g.emit('com.microsoft:MatMulIntegerToFloat', [rows, values, rowScales, scales, zero]);
  const sums = g.emit('Cast', [g.emit('MatMulInteger', [rows, values, zero])], { to: ELEMENT.float32 });
  return g.emit('Mul', [g.emit('Mul', [sums, scales]), rowScales]);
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
    const product = int8Product(x, shape[0], weight.fixed, int8Range, g);
    return tensorOf(bias ? g.emit('Add', [product, bias]) : product, shape);
  },
  isStandard: () => true,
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
