import * as tf from '@tensorflow/tfjs-core';
import { type Elements, type ElementType, type Graph, Value } from './graph.js';

export const RECORDER = 'ie-prompt-graph';

/** In place of a kernel's name: one value, spread over an open shape. */
export const SPREAD = 'Spread';

let active: Graph | undefined;

/** The graph that is being recorded, if any. */
export const recording = () => active;

function constant(data: Elements, shape: number[], dtype: tf.DataType): Value {
  const [graph, type] = [active!, dtype as ElementType];
  if (!shape.some((size) => graph.isOpen(size))) return graph.constant(type, shape, () => data);
  // `tf.zeros` and `tf.ones` arrive here, and so do the gradients of outputs that nothing reads.
  if (data.some((value) => value !== data[0]))
    throw new Error('A tensor of given values cannot take its shape from the batch. Make it with tf.fill or tf.range.');
  const element = data.slice(0, 1);
  const single = graph.constant(type, [], () => element);
  const call = { kernel: SPREAD, inputs: [single], settings: undefined, size: data.length };
  return Object.assign(graph.emit('Expand', [single, graph.sizes(shape)]), { call });
}

/** A TF.js backend that computes nothing: its kernels add nodes to a graph. */
class Recorder extends tf.KernelBackend {
  override write(values: tf.backend_util.BackendValues, shape: number[], dtype: tf.DataType) {
    return constant(values as Elements, shape, dtype);
  }
  override readSync(): never {
    throw new Error('The values of a tensor cannot be read inside a layer or a loss: it is compiled before it runs.');
  }
  override incRef() {}
  override disposeData() {
    return false;
  }
  override numDataIds() {
    return 0;
  }
  override floatPrecision() {
    return 32 as const;
  }
  override dispose() {}
}

tf.registerBackend(RECORDER, () => new Recorder(), -1);

/** Runs `action` with the named backend, and gives the user's own backend back afterwards. */
export function withBackend<T>(name: string, action: () => T): T {
  const engine = tf.engine();
  const previous = engine.backendName;
  // `setBackend` has done its work when it returns, for backends that start synchronously.
  if (previous !== name) void tf.setBackend(name);
  try {
    return action();
  } finally {
    if (previous == null) Object.assign(engine, { backendName: null, backendInstance: null });
    else if (previous !== name) void tf.setBackend(previous);
  }
}

/** Records into `graph` the TF.js ops that `action` calls. */
export function record(graph: Graph, action: () => void): void {
  const { state } = tf.engine();
  const { numBytes, numDataBuffers } = state;
  active = graph;
  try {
    withBackend(RECORDER, () => tf.tidy(action));
  } catch (error) {
    const op = error instanceof Error && /^Kernel '(\w+)' not registered/.exec(error.message)?.[1];
    throw op ? new Error(`The TF.js op ${op} cannot be compiled. Write it with other ops.`, { cause: error }) : error;
  } finally {
    active = undefined;
    // Traced sizes are so large that TF.js's count of bytes loses its last digits.
    Object.assign(state, { numBytes, numDataBuffers });
  }
}

/** The edge behind a tensor. A tensor that was made outside the trace becomes a constant. */
export function valueOf({ dataId, shape, dtype }: tf.TensorInfo): Value {
  return dataId instanceof Value ? dataId : constant(tf.engine().readSync(dataId) as Elements, shape, dtype);
}

export const tensorOf = (value: Value, shape: number[], dtype: tf.DataType = 'float32') =>
  tf.engine().makeTensorFromTensorInfo({ dataId: value, shape, dtype });
