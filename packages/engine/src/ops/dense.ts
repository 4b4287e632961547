import * as tf from '@tensorflow/tfjs-core';
import type { Graph, Value } from '../graph/graph.js';
import { ELEMENT } from '../graph/onnx.js';
import { tensorOf, valueOf } from '../graph/recorder.js';
import type { Parameter } from '../parameter.js';
import { fused } from './fused.js';

/** Without VNNI, x86 adds pairs of 8-bit products in 16 bits, which overflows unless weights keep to 7 bits. */
export const SAFE_INT8_RANGE = 63;

/** Rows that are quantized and transposed together, into one write of four bytes. */
const BAND = 4;

/** Without their signs, the bits of floats are in the same order as their values, and are compared faster. */
function largestIn(bits: Int32Array): number {
  let largest = 0;
  for (let i = 0; i < bits.length; i++) if ((bits[i] & 0x7fffffff) > largest) largest = bits[i] & 0x7fffffff;
  return largest;
}

const byte = (value: number) => (value + 256.5) & 255;

/** Writes the columns of a band of rows, each row times its factor, `step` bytes apart. */
function writeBand(rows: Float32Array, [a, b, c, d]: number[], view: DataView, first: number, step: number) {
  const width = rows.length / BAND;
  for (let i = 0, to = first; i < width; i++, to += step) {
    const low = byte(rows[i] * a) | (byte(rows[i + width] * b) << 8);
    view.setInt32(to, low | (byte(rows[i + 2 * width] * c) << 16) | (byte(rows[i + 3 * width] * d) << 24), true);
  }
}

/** A weight [out, in] as int8 [in, out], with a scale for each output. */
function quantize({ data, shape: [outputs, inputs] }: Parameter, range: number) {
  const bits = new Int32Array(data.buffer, data.byteOffset, data.length);
  const largest = new Int32Array(outputs).map((_, row) => largestIn(bits.subarray(row * inputs, (row + 1) * inputs)));
  const scales = new Float32Array(largest.buffer).map((value) => Math.max(value, 1e-20) / range);
  const view = new DataView(new ArrayBuffer(data.length));
  for (let band = 0; band < outputs; band += BAND) {
    // The last band may overlap the one before it.
    const first = Math.min(band, outputs - BAND);
    const factors = Array.from(scales.subarray(first, first + BAND), (scale) => 1 / scale);
    writeBand(data.subarray(first * inputs, (first + BAND) * inputs), factors, view, first, outputs);
  }
  return { values: new Int8Array(view.buffer), scales };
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

function int8Product(x: Value, count: number, weight: Parameter, range: number, g: Graph): Value {
  const [rows, rowScales, zero] = g.share(`int8 ${x.name}`, () => quantizeRows(x, count, g));
  let quantized: ReturnType<typeof quantize> | undefined;
  const part = (name: 'values' | 'scales') => () => (quantized ??= quantize(weight, range))[name];
  // A file may run on any CPU. Unsigned weights are slower, but their products never overflow.
  const unsigned = g.options.portable && range > SAFE_INT8_RANGE;
  const values = unsigned
    ? g.constant('uint8', weight.shape.toReversed(), () => new Uint8Array(part('values')()).map((bits) => bits ^ 128))
    : g.constant('int8', weight.shape.toReversed(), part('values'));
  const scales = g.constant('float32', [weight.shape[0]], part('scales'));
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

const op = fused<{ exact: boolean }>('Dense', {
  compute([x, weight, bias]) {
    const product = tf.matMul(x, weight, false, true);
    return bias ? tf.add(product, bias) : product;
  },
  emit(inputs, { exact }, g) {
    const [x, weight, bias] = inputs.map(valueOf);
    const shape = [inputs[0].shape[0], inputs[1].shape[0]];
    const { int8Range } = g.options;
    if (exact || !int8Range || !weight.fixed || shape[1] < BAND)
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
