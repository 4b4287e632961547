import { kept } from '@ie-prompt/kept';
import { kipt } from '@ie-prompt/kipt';
import { expect, test, vi } from 'vitest';
import { bundleOf, examplesOf } from '../../../test/programs.js';
import { collect, openModel, parseExample, Pipeline, textOf } from '../src/index.js';
import { owned, quiet } from './tiny.js';

const transcript = (length: number) => 'Ana: I met Carl in Oslo.\nBo: He works there, I think.\n'.repeat(length / 54);
const parsed = (text: string, { kind }) => parseExample(text, { where: 'Input', kind, labelled: false });

test('the pairs of a long transcript are filled a few at a time, and answered as each is alone', async () => {
  const pipeline = await owned(Pipeline.load(kept, bundleOf('kept'), quiet));
  const example = kept.complete(parsed(transcript(100_000), kept));
  const { model } = pipeline.system;
  const [asked, filled] = [vi.spyOn(model, 'predict'), vi.spyOn(model, 'fill')];
  const [{ pairs, truncated }] = await pipeline.predict([example]);
  const counts = (spy) => spy.mock.calls.map(([inputs]) => inputs.length);
  expect([pairs.length, truncated, counts(asked), counts(filled)]).toEqual([12, true, [10, 2], Array(6).fill(2)]);
  const [last] = await pipeline.predict([{ ...example, pairs: example.pairs.slice(-1) }]);
  expect(pairs.slice(-1)).toEqual(last.pairs);
});

test.each([
  ['kipt', kipt, examplesOf('kipt').map(textOf).join(' ').repeat(3), 'The dam burst.', 0],
  ['kept', kept, transcript(25_000), transcript(54), 1],
])('a responsive %s answers a short call amid a long one, both as a pipeline does', async (name, task, ...rest) => {
  const [long, short, processes] = [parsed(rest[0], task), parsed(rest[1], task), rest[2]];
  const pipeline = await owned(Pipeline.load(task, bundleOf(name), quiet));
  // A child process cannot load the sources.
  const module = task.module.replace(/src(\/\w+)\.ts$/, 'dist$1.js');
  const model = await openModel({ ...task, module }, bundleOf(name), { ...quiet, processes, responsive: true });
  const order = [];
  const ask = (example) => collect(model.answer([example])).then(([result]) => (order.push(example), result));
  const answers = await Promise.all([ask(long), ask(short)]).finally(() => model.close());
  expect(answers).toEqual(await pipeline.predict([long, short]));
  expect(order).toEqual([short, long]);
});

test('a task of its own is given a long text whole, and is stopped within it when its caller leaves', async () => {
  const [leaver, seen] = [new AbortController(), []];
  const text = 'The dam burst. '.repeat(5000);
  const task = {
    ...kipt,
    module: undefined,
    async build(context) {
      const system = await kipt.build(context);
      async function predict(examples, options) {
        if (examples[0].text !== text) return system.predict(examples, options);
        seen.push('began');
        leaver.abort('gone');
        return system.predict(examples, options).then((results) => (seen.push('ended'), results));
      }
      return { ...system, predict };
    },
  };
  const model = await openModel(task, bundleOf('kipt'), { ...quiet, responsive: true });
  await expect(collect(model.answer([{ text, events: [] }], { signal: leaver.signal }))).rejects.toBe('gone');
  expect(await model.predict(['The dam burst.'])).toMatchObject([{ events: [{ text: 'burst' }] }]);
  await model.close();
  expect(seen).toEqual(['began']);
});
