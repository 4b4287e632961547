/** Weights as int8, with a scale for each column of the product. */
import type { Parameter } from '../parameter.js';

/** Without VNNI, x86 adds pairs of 8-bit products in 16 bits, which overflows unless weights keep to 7 bits. */
export const SAFE_INT8_RANGE = 63;

/** Rows that are quantized and transposed together, into one write of four bytes. */
export const BAND = 4;

/** Without their signs, the bits of floats are in the same order as their values, and are compared faster. */
function largestIn(bits: Int32Array): number {
  let largest = 0;
  for (let i = 0; i < bits.length; i++) if ((bits[i] & 0x7fffffff) > largest) largest = bits[i] & 0x7fffffff;
  return largest;
}

const scalesOf = (largest: Int32Array, range: number) =>
  new Float32Array(largest.buffer).map((value) => Math.max(value, 1e-20) / range);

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
export function quantize({ data, shape: [outputs, inputs] }: Parameter, range: number) {
  const bits = new Int32Array(data.buffer, data.byteOffset, data.length);
  const largest = new Int32Array(outputs).map((_, row) => largestIn(bits.subarray(row * inputs, (row + 1) * inputs)));
  const scales = scalesOf(largest, range);
  const view = new DataView(new ArrayBuffer(data.length));
  for (let band = 0; band < outputs; band += BAND) {
    // The last band may overlap the one before it.
    const first = Math.min(band, outputs - BAND);
    const factors = Array.from(scales.subarray(first, first + BAND), (scale) => 1 / scale);
    writeBand(data.subarray(first * inputs, (first + BAND) * inputs), factors, view, first, outputs);
  }
  return { values: new Int8Array(view.buffer), scales };
}

/** The same weight as int8 [out, in], with a scale for each input, for the product that gives the input's gradient. */
export function quantizeBackward({ data, shape: [outputs, inputs] }: Parameter, range: number) {
  const [bits, largest] = [new Int32Array(data.buffer, data.byteOffset, data.length), new Int32Array(inputs)];
  for (let row = 0, at = 0; row < outputs; row++)
    for (let i = 0; i < inputs; i++, at++) if ((bits[at] & 0x7fffffff) > largest[i]) largest[i] = bits[at] & 0x7fffffff;
  const scales = scalesOf(largest, range);
  const [factors, values] = [scales.map((scale) => 1 / scale), new Int8Array(data.length)];
  for (let row = 0, at = 0; row < outputs; row++)
    for (let i = 0; i < inputs; i++, at++) values[at] = byte(data[at] * factors[i]);
  return { values, scales };
}
