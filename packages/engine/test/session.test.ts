import * as tf from '@tensorflow/tfjs-core';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../../backbones/test/scratch.js';
import { compiledDevice } from '../src/devices/compiled.js';
import { loadOnnxRuntime } from '../src/devices/open.js';
import { overflowOf } from '../src/graph/onnx.js';
import { assign, dense, floats, openDevice, Parameter } from '../src/index.js';

const ort = loadOnnxRuntime('cpu');
afterEach(() => vi.unstubAllEnvs());

const deviceThat = (create) =>
  compiledDevice('cpu', { ort: { ...ort, InferenceSession: { create } }, threads: 1, provider: 'cpu' });

/** The CPU, on a binding whose runs with a list among their outputs go as `withList` says. */
function deviceWith(withList) {
  async function create(...given) {
    const session = await ort.InferenceSession.create(...given);
    const run = (...feeds) =>
      session.outputNames.includes('stopper') ? withList(session, feeds) : session.run(...feeds);
    return { run, release: () => session.release() };
  }
  return deviceThat(create);
}

test.each([
  ['stops after the run', (session, feeds) => session.run(...feeds), 3],
  ['stops before the run', () => Promise.reject(new Error('Non tensor type is temporarily not supported.')), 1],
  ['neither stops nor writes in place', () => Promise.resolve({}), 1],
])('parameters and results are written on a binding that %s', async (_, behaviour, listRuns) => {
  const [total, withList] = [new Parameter([2]), vi.fn(behaviour)];
  const program = deviceWith(withList).program(({ x }) => (assign(total, tf.add(total.tensor, x)), { y: tf.neg(x) }), {
    training: true,
  });
  onTestFinished(() => program.dispose());
  const into = { y: { data: new Float32Array(2), shape: [2] } };
  await program.run({ x: floats([1, 2], 2) }, undefined, into);
  const { y } = await program.run({ x: floats([10, 20], 2) }, undefined, into);
  expect([[...total.data], [...into.y.data], [...y.data]]).toEqual([
    [11, 22],
    [-10, -20],
    [-10, -20],
  ]);
  expect(withList).toHaveBeenCalledTimes(listRuns);
});

test('a run that fails in place is an error', async () => {
  const program = openDevice({ threads: 1 }).program(({ x, at }) => ({ y: tf.gather(x, tf.cast(at, 'int32')) }));
  onTestFinished(() => program.dispose());
  const into = { y: { data: new Float32Array(1), shape: [1] } };
  await expect(program.run({ x: floats([1], 1), at: floats([5], 1) }, undefined, into)).rejects.toThrow(/bounds/);
});

describe('weights reach ONNX Runtime', () => {
  const weight = new Parameter([64, 64], new Float32Array(64 * 64).fill(2));
  async function expectProduct(device) {
    const program = device.program(({ x }) => ({ y: tf.max(dense(x, weight.tensor)) }));
    onTestFinished(() => program.dispose());
    expect((await program.run({ x: floats(Array(64).fill(1), 'rows', 64) })).y.data[0]).toBe(128);
  }
  const useAsTemporary = (folder) => ['TMPDIR', 'TEMP'].forEach((name) => vi.stubEnv(name, folder));

  test('without a file that a kill could leave behind', async () => {
    const [folder, listings] = [scratchFolder(), []];
    useAsTemporary(folder);
    await expectProduct(
      deviceThat((...given) => (listings.push(readdirSync(folder)), ort.InferenceSession.create(...given))),
    );
    expect(listings).toEqual([[], []]);
  });

  test.runIf(process.platform === 'linux' && ort.env.versions.node === '1.17.0')('in files, by default', async () => {
    const create = vi.fn((...given) => ort.InferenceSession.create(...given));
    await expectProduct(deviceThat(create));
    expect(create).toHaveBeenLastCalledWith(expect.any(String), expect.anything());
  });

  test('where temporary files can no longer be written', async () => {
    const device = deviceThat((...given) => ort.InferenceSession.create(...given));
    await expectProduct(device);
    useAsTemporary(join(scratchFolder(), 'gone'));
    await expectProduct(device);
  });

  test('where it cannot open a file without a name, as on Windows', () =>
    expectProduct(
      deviceThat((model, options) =>
        typeof model === 'string'
          ? Promise.reject(new Error('The path is not found.'))
          : ort.InferenceSession.create(model, options),
      ),
    ));
});

test('only the largest constants are left out of a model that would pass 2 GiB', () => {
  const [large, small, medium] = [[3e8], [2], [2e8]].map((shape) => ({ constant: { type: 'float32', shape } }));
  expect([...overflowOf([large, small, medium])]).toEqual([large]);
});
