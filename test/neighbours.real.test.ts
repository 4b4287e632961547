import { Pipeline } from '@ie-prompt/core';
import { kept } from '@ie-prompt/kept';
import { kipt } from '@ie-prompt/kipt';
import { expect, test, vi } from 'vitest';
import { owned } from '../packages/core/test/tiny.js';
import { examplesOf } from './programs.js';

// Tiny checkpoints hide a difference in the last bit. Over many wide int8 layers it grows into the second digit.
test.each([
  [{ backbone: 'google-t5/t5-small' }, kipt],
  [{ backbone: 'distilbert/distilroberta-base' }, kept],
  [{ backbone: 'distilbert/distilroberta-base', shared: true }, kept],
])('with %j in int8, an example has the same scores alone and among others', async (settings, task) => {
  const examples = examplesOf(task.name).slice(0, 12);
  const pipeline = await owned(Pipeline.create(task, examples, { settings: { ...settings, precision: 'int8' } }));
  const predict = vi.spyOn(pipeline.system.model, 'predict');
  async function outputsFor(batches) {
    predict.mockClear();
    for (const batch of batches) await pipeline.predict(batch);
    return (await Promise.all(predict.mock.results.map(({ value }) => value))).flat();
  }
  const together = await outputsFor([examples]);
  expect(together.length).toBeGreaterThanOrEqual(examples.length);
  expect(await outputsFor(examples.map((example) => [example]))).toEqual(together);
});
