import * as tf from '@tensorflow/tfjs-core';
import type { Graph, Value } from '../graph/graph.js';
import { ELEMENT } from '../graph/onnx.js';
import { tensorOf, valueOf } from '../graph/recorder.js';
import type { Parameter } from '../parameter.js';
import { fused } from './fused.js';
import { BAND, quantize, quantizeBackward, SAFE_INT8_RANGE } from './int8-weights.js';

interface Settings {
  exact: boolean;
}

/**
 * Each row gets a scale of its own, so a token's result does not depend on its neighbours in the batch. A factor on a
 * row changes only that scale, and quantizing clips as a ReLU does, so neither needs a pass of its own.
 */
function quantizeRows(given: Value, count: number, g: Graph): Value[] {
  const floor = given.producer?.op === 'Relu' ? 0 : given.least;
  const source = floor === 0 ? given.producer!.inputs[0] : given;
  const [x, factor] = source.factored?.() ?? [source];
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
  return [
    g.emit('QuantizeLinear', [x, scales, zeros], { axis: 0 }),
    factor ? g.emit('Mul', [column, factor]) : column,
    zero,
  ];
}

/** `x` times the weight's transpose or, `backward`, times the weight. */
function int8Product(x: Value, count: number, weight: Parameter, g: Graph, backward = false): Value {
  const [range, shape] = [g.options.int8Range!, backward ? weight.shape : weight.shape.toReversed()];
  const [rows, rowScales, zero] = g.share(`int8 ${x.name}`, () => quantizeRows(x, count, g));
  let quantized: ReturnType<typeof quantize> | undefined;
  const part = (name: 'values' | 'scales') => () =>
    (quantized ??= (backward ? quantizeBackward : quantize)(weight, range))[name];
  // A file may run on any CPU. Unsigned weights are slower, but their products never overflow.
  const unsigned = g.options.portable && range > SAFE_INT8_RANGE;
  const values = unsigned
    ? g.constant('uint8', shape, () => new Uint8Array(part('values')()).map((bits) => bits ^ 128))
    : g.constant('int8', shape, part('values'));
  const scales = g.constant('float32', [shape[1]], part('scales'));
  values.fixed = scales.fixed = weight;
  // Both forms round alike, so that an exported model has the library's scores.
  const product = (factors?: Value) => {
    if (!g.options.portable)
      return g.emit('com.microsoft:MatMulIntegerToFloat', [rows, values, factors ?? g.float(1), scales, zero]);
    const origins = unsigned ? [zero, g.constant('uint8', [], () => Uint8Array.of(128))] : [zero];
    const sums = g.emit('Cast', [g.emit('MatMulInteger', [rows, values, ...origins])], { to: ELEMENT.float32 });
    const scaled = g.emit('Mul', [sums, scales]);
    return factors ? g.emit('Mul', [scaled, factors]) : scaled;
  };
  const factored: Value['factored'] = () => [product(), rowScales];
  return Object.assign(product(rowScales), { factored });
}

const isQuantized = (weight: tf.Tensor, { exact }: Settings, g: Graph) =>
  !exact && g.options.int8Range && valueOf(weight).fixed && weight.shape[0] >= BAND;

/** The gradient of a dense layer's input. */
const back = fused<Settings>('DenseBack', {
  compute: ([dy, weight]) => tf.matMul(dy, weight),
  emit([dy, weight], settings, g) {
    if (!isQuantized(weight, settings, g)) return tf.matMul(dy, weight);
    const product = int8Product(valueOf(dy), dy.shape[0], valueOf(weight).fixed!, g, true);
    return tensorOf(product, [dy.shape[0], weight.shape[1]!]);
  },
});

const op = fused<Settings>('Dense', {
  compute([x, weight, bias]) {
    const product = tf.matMul(x, weight, false, true);
    return bias ? tf.add(product, bias) : product;
  },
  emit(inputs, settings, g) {
    const [x, weight, bias] = inputs.map(valueOf);
    const shape = [inputs[0].shape[0], inputs[1].shape[0]];
    if (!isQuantized(inputs[1], settings, g))
      return tensorOf(g.emit('Gemm', inputs.map(valueOf), { transB: 1 }), shape);
    const product = int8Product(x, shape[0], weight.fixed!, g);
    return tensorOf(bias ? g.emit('Add', [product, bias]) : product, shape);
  },
  isStandard: () => true,
  gradient: (dy, [x, weight], settings) => [
    () => back([dy, weight], settings),
    () => tf.matMul(dy, x, true),
    () => tf.sum(dy, 0),
  ],
});

/**
 * `x` [rows, in] times `weight` [out, in], plus `bias` [out]. In int8, the products with a weight that does not change
 * are quantized, unless they are `exact`.
 */
export function dense(x: tf.Tensor, weight: tf.Tensor, bias?: tf.Tensor, { exact = false } = {}): tf.Tensor {
  if (x.rank !== 2 || x.shape[1] !== weight.shape[1])
    throw new Error(`dense: an input [${x.shape.join()}] does not fit a weight [${weight.shape.join()}].`);
  return op(bias ? [x, weight, bias] : [x, weight], { exact });
}
