/**
 * An element-wise rule as one WebAssembly SIMD loop. ONNX Runtime would make a pass over memory for each op, and AdamW
 * has twelve.
 */
import type { Tensor } from '@tensorflow/tfjs-core';
import { floats } from '../feeds.js';
import type { Value } from '../graph/graph.js';
import { type Trace, trace } from '../graph/trace.js';
import type { Rule, Updater } from './device.js';

// Node has this global, and only the browser's type library declares it.
declare const WebAssembly: {
  Memory: new (size: { initial: number }) => { buffer: ArrayBuffer };
  instantiate(bytes: Uint8Array, imports: object): Promise<{ instance: { exports: { run: (bytes: number) => void } } }>;
};

/** Elements of each parameter that are in the loop's memory at a time: few enough to stay in the cache. */
const CHUNK = 32768;
/** The elements between the starts of two inputs. The addend keeps them from competing for the same cache lines. */
const PITCH = CHUNK + 144;

// The encodings are those of the WebAssembly specification, chapter 5.
const F32X4 = new Map(
  Object.entries({ Abs: 224, Neg: 225, Sqrt: 227, Add: 228, Sub: 229, Mul: 230, Div: 231, Min: 232, Max: 233 }),
);
const [LOOP, END, BRANCH_IF, GET, SET, TEE, I32_CONST, I32_LESS, I32_ADD] = [
  0x03, 0x0b, 0x0d, 0x20, 0x21, 0x22, 0x41, 0x49, 0x6a,
];
const [SIMD, LOAD, LOAD_SPLAT, STORE] = [0xfd, 0, 9, 11];
const [I32, V128, FUNCTION, NO_RESULT] = [0x7f, 0x7b, 0x60, 0x40];

const unsigned = (n: number): number[] => (n < 128 ? [n] : [(n & 127) | 128, ...unsigned(n >>> 7)]);
const sized = (bytes: number[]) => [...unsigned(bytes.length), ...bytes];
const name = (text: string) => sized([...Buffer.from(text)]);

/** A module whose `run(bytes)` applies the graph to its inputs, which lie `PITCH` apart, and overwrites the first ones. */
function assemble({ inputs, nodes, outputs, constants }: Trace): Uint8Array {
  const unknown = constants.length > 0 ? 'a constant' : nodes.find(({ op }) => !F32X4.has(op))?.op;
  if (unknown)
    throw new Error(`An update rule cannot use ${unknown}. It has its scalars and: ${[...F32X4.keys()].join(', ')}.`);
  const [LENGTH, AT] = [0, 1];
  const values = [...inputs.map(({ value }) => value), ...nodes.map(({ outputs }) => outputs[0])];
  const local = (value: Value) => unsigned(2 + values.indexOf(value));
  const access = (instruction: number, input: number) => [SIMD, instruction, 2, ...unsigned(4 * PITCH * input)];
  const load = (scalars: boolean) =>
    inputs.flatMap(({ value, shape }, i) => {
      if ((shape!.length === 0) !== scalars) return [];
      return [GET, AT, ...access(scalars ? LOAD_SPLAT : LOAD, i), SET, ...local(value)];
    });
  const body = [
    ...[2, 1, I32, ...unsigned(values.length), V128],
    ...load(true),
    ...[LOOP, NO_RESULT, ...load(false)],
    ...nodes.flatMap(({ op, inputs, outputs: [output] }) => [
      ...inputs.flatMap((value) => [GET, ...local(value)]),
      ...[SIMD, ...unsigned(F32X4.get(op)!), SET, ...local(output)],
    ]),
    ...outputs.flatMap(({ value }, i) => [GET, AT, GET, ...local(value), ...access(STORE, i)]),
    ...[GET, AT, I32_CONST, 16, I32_ADD, TEE, AT, GET, LENGTH, I32_LESS, BRANCH_IF, 0, END, END],
  ];
  const section = (id: number, entry: number[]) => [id, ...sized([1, ...entry])];
  return Uint8Array.from([
    ...[...Buffer.from('\0asm'), 1, 0, 0, 0],
    ...section(1, [FUNCTION, 1, I32, 0]),
    ...section(2, [...name('host'), ...name('memory'), 2, 0, 1]),
    ...section(3, [0]),
    ...section(7, [...name('run'), 0, 0]),
    ...section(10, sized(body)),
  ]);
}

async function compile(rule: Rule, written: number, read: number, scalars: number) {
  const vectors = (length: number) => Array.from({ length }, () => floats([0], 'elements'));
  const inputs = [vectors(written), vectors(read), Array.from({ length: scalars }, () => floats([0]))];
  const fn = (tensors: Parameters<Rule>): Record<string, Tensor> => Object.fromEntries(rule(...tensors).entries());
  const memory = new WebAssembly.Memory({ initial: Math.ceil((4 * PITCH * (written + read + scalars)) / 2 ** 16) });
  const { instance } = await WebAssembly.instantiate(assemble(trace(fn, { inputs }, { isFixed: () => false })), {
    host: { memory },
  });
  return { ...instance.exports, floats: new Float32Array(memory.buffer) };
}

export function simdUpdater(rule: Rule): Updater {
  let compiled: ReturnType<typeof compile> | undefined;
  return {
    async apply(written, read, scalars) {
      const { run, floats } = await (compiled ??= compile(rule, written.length, read.length, scalars.length));
      const arrays = [...written, ...read].map(({ data }) => data);
      scalars.forEach((value, i) => (floats[(arrays.length + i) * PITCH] = value));
      for (let start = 0; start < arrays[0].length; start += CHUNK) {
        const count = Math.min(CHUNK, arrays[0].length - start);
        arrays.forEach((data, i) => floats.set(data.subarray(start, start + count), i * PITCH));
        run(4 * count);
        written.forEach((_, i) => arrays[i].set(floats.subarray(i * PITCH, i * PITCH + count), start));
      }
      for (const parameter of written) parameter.version++;
    },
    dispose: () => Promise.resolve(),
  };
}
