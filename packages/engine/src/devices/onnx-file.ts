/** Functions as ONNX files for other programs, in standard operators alone. */
import type { Tensor } from '@tensorflow/tfjs-core';
import { appendFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Feed, Tensors } from '../feeds.js';
import type { Port, Precision } from '../graph/graph.js';
import { encodeModel } from '../graph/onnx.js';
import { trace } from '../graph/trace.js';
import type { Result } from './device.js';
import { loadOnnxRuntime } from './open.js';

/** A file may run on any CPU, and without VNNI weights of more than 7 bits overflow. */
const PORTABLE_INT8_RANGE = 63;
/** An ONNX file cannot pass 2 GiB. Weights beyond this many bytes go into a file beside it. */
const MAX_INSIDE = 1.9e9;

export type Signature = Record<'inputs' | 'outputs', Record<string, Pick<Port, 'type' | 'shape'>>>;

/** Writes `fn` with its parameters built in. Inputs and outputs keep their names, and named axes stay open. */
export function writeOnnx<Feeds extends Record<string, Feed | undefined>>(
  file: string,
  fn: (inputs: Tensors<Feeds>) => Record<string, Tensor>,
  feeds: Feeds,
  precision: Precision,
): Signature {
  const int8Range = precision === 'int8' ? PORTABLE_INT8_RANGE : undefined;
  const traced = trace(fn, { inputs: feeds }, { isFixed: () => true, portable: true, int8Range });
  for (const { value } of traced.inputs) value.name = value.name.replace(/^inputs\./, '');
  for (const [i, name] of [...traced.results.keys()].entries()) traced.outputs[i].value.name = name;

  let [inside, offset] = [0, 0];
  const model = encodeModel(traced, traced.constants, (bytes) => {
    if (inside + bytes.length <= MAX_INSIDE) return void (inside += bytes.length);
    appendFileSync(`${file}.data`, bytes);
    return {
      location: `${basename(file)}.data`,
      offset: (offset += bytes.length) - bytes.length,
      length: bytes.length,
    };
  });
  writeFileSync(file, model);
  const listed = (ports: Port[]) =>
    Object.fromEntries(ports.map(({ value, type, shape }) => [value.name, { type, shape }]));
  return { inputs: listed(traced.inputs), outputs: listed(traced.outputs) };
}

/** Runs a file once, with ONNX Runtime's default settings, as a user would. */
export async function runOnnx(file: string, feeds: Record<string, Feed | undefined>): Promise<Record<string, Result>> {
  const ort = loadOnnxRuntime('cpu');
  const session = await ort.InferenceSession.create(file, { logSeverityLevel: 3 });
  try {
    const inputs = session.inputNames.map((name) => {
      const { dtype, data, shape } = feeds[name]!;
      return [name, new ort.Tensor(dtype, data, shape)] as const;
    });
    const outputs = Object.entries(await session.run(Object.fromEntries(inputs)));
    return Object.fromEntries(
      outputs.map(([name, { data, dims }]) => [name, { data: data as Float32Array, shape: [...dims] }]),
    );
  } finally {
    await session.release();
  }
}
