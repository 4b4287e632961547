import { type Elements, type Port, Value } from '../graph/graph.js';
import { load, type Model, negation, once, type OrtTensors, type Runtime } from './load.js';

export interface Session {
  /** A session that works in place writes every output into a tensor of the caller's, which may also be an input. */
  run(inputs: OrtTensors, outputs?: OrtTensors): Promise<OrtTensors>;
  dispose(): Promise<void>;
}

async function copyingSession(model: Model, runtime: Runtime): Promise<Session> {
  const { session, fed } = await load(model, runtime);
  return {
    async run(inputs, targets = {}) {
      const outputs = await session.run({ ...inputs, ...fed });
      for (const [name, { data }] of Object.entries(targets)) (data as Elements).set(outputs[name].data as never);
      return { ...outputs, ...targets };
    },
    dispose: () => session.release(),
  };
}

/**
 * After a run, the Node binding copies every output to a new array, even one that it was asked to write in place. For
 * gradients and a decoder's cache that is a large share of the time. It converts outputs in order and refuses a list
 * of tensors, so a list in first place stops it when the run is complete and before any copy.
 */
async function stoppedSession(model: Model, runtime: Runtime, isStop: (error: Error) => boolean): Promise<Session> {
  const stopper: Port = { value: new Value('stopper'), type: 'float32', sequence: true };
  const nodes = [...model.nodes, { op: 'SequenceEmpty', inputs: [], outputs: [stopper.value], attributes: {} }];
  const { session, fed } = await load({ ...model, nodes, outputs: [stopper, ...model.outputs] }, runtime);
  return {
    async run(inputs, targets = {}) {
      await session.run({ ...inputs, ...fed }, { stopper: null, ...targets }).catch((error: Error) => {
        if (!isStop(error)) throw error;
      });
      return targets;
    },
    dispose: () => session.release(),
  };
}

/** No release promises that stop. So it is tried: this gives its message, if the output was written before it. */
const probeStop = once(async (runtime) => {
  const [given, target] = [1, 0].map((value) => new runtime.ort.Tensor('float32', [value], [1]));
  const session = await stoppedSession(negation(new Value('x'), 1), runtime, () => false).catch(() => undefined);
  const message = await session?.run({ x: given }, { y: target }).then(
    () => undefined,
    (error: Error) => error.message,
  );
  await session?.dispose();
  return target.data[0] === -1 ? message : undefined;
});

export async function openSession(model: Model, runtime: Runtime, inPlace: boolean): Promise<Session> {
  const stop = inPlace && (await probeStop(runtime));
  return stop ? stoppedSession(model, runtime, ({ message }) => message === stop) : copyingSession(model, runtime);
}
