import { closeSync, mkdtempSync, openSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type * as Ort from 'onnxruntime-common';
import { type Port, Value } from '../graph/graph.js';
import { encodeModel } from '../graph/onnx.js';
import type { Trace } from '../graph/trace.js';

export interface Runtime {
  ort: typeof Ort;
  threads: number;
  /** One alone: of several, ONNX Runtime drops those that it lacks and goes on with the rest. */
  provider: string;
  /** Turns a failure to start a session into an error for the user. */
  explain?: (cause: unknown) => Error;
}

export type OrtTensors = Record<string, Ort.Tensor>;

export interface Session {
  /** A session that works in place writes every output into a tensor of the caller's, which may also be an input. */
  run(inputs: OrtTensors, outputs?: OrtTensors): Promise<OrtTensors>;
  dispose(): Promise<void>;
}

const EXTERNAL_FROM = 4096;
const ALIGNMENT = 1 << 16;

/**
 * After a run, the Node binding copies every output to a new array, even one that it was asked to write in place. For
 * gradients and a decoder's cache that is a large share of the time. It converts outputs in order and refuses a list
 * of tensors, so a list in first place stops it when the run is complete and before any copy.
 */
const STOPPER: Port = { value: new Value('stopper'), type: 'float32', sequence: true };
const STOPPER_NODE = { op: 'SequenceEmpty', inputs: [], outputs: [STOPPER.value], attributes: {} };
const STOPPED = /Non tensor type is temporarily not supported/;

function writeModel({ inputs, nodes, outputs, constants }: Trace, folder: string): string {
  const file = openSync(join(folder, 'weights'), 'w');
  let offset = 0;
  const store = (bytes: Uint8Array) => {
    if (bytes.length < EXTERNAL_FROM) return undefined;
    const place = { location: 'weights', offset, length: bytes.length };
    const padding = new Uint8Array(-bytes.length & (ALIGNMENT - 1));
    for (const part of [bytes, padding]) writeFileSync(file, part);
    offset += bytes.length + padding.length;
    return place;
  };
  // ONNX Runtime schedules depth first from the last node. Reversed, the nodes run in the order in which they were
  // recorded, each as late as it can, and a layer's activations are freed as soon as its gradients are known.
  const body = { inputs, nodes: nodes.toReversed(), outputs };
  try {
    const model = encodeModel(body, constants, store);
    writeFileSync(join(folder, 'model.onnx'), model);
  } finally {
    closeSync(file);
  }
  return join(folder, 'model.onnx');
}

export async function openSession(
  trace: Trace,
  { ort, threads, provider, explain }: Runtime,
  inPlace: boolean,
): Promise<Session> {
  if (inPlace) trace = { ...trace, nodes: [...trace.nodes, STOPPER_NODE], outputs: [STOPPER, ...trace.outputs] };
  const folder = mkdtempSync(join(tmpdir(), 'ie-prompt-'));
  const remove = () => rm(folder, { recursive: true, force: true });
  let session: Ort.InferenceSession;
  try {
    session = await ort.InferenceSession.create(writeModel(trace, folder), {
      executionProviders: [provider],
      intraOpNumThreads: threads,
      // The graph is already fused. Rewriting would merge what is computed twice on purpose, to save memory.
      graphOptimizationLevel: 'disabled',
      // A memory plan holds for one set of sizes, and each batch has others.
      enableMemPattern: false,
      logSeverityLevel: 3,
    }).catch((cause: unknown) => {
      throw explain?.(cause) ?? cause;
    });
  } finally {
    // Windows keeps a file that is mapped into memory, until the session ends.
    await remove().catch(() => undefined);
  }
  return {
    async run(inputs, outputs = {}) {
      if (!inPlace) return session.run(inputs);
      await session.run(inputs, { [STOPPER.value.name]: null, ...outputs }).catch((error: Error) => {
        if (!STOPPED.test(error.message)) throw error;
      });
      return outputs;
    },
    dispose: () => session.release().then(remove),
  };
}
