import { Pipeline } from '@ie-prompt/core';
import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { scratchFolder } from '../../../packages/backbones/test/scratch.js';
import { expectStoredPredictions, readJson } from '../../../packages/core/test/stored.js';
import { expectClose, owned, quiet } from '../../../packages/core/test/tiny.js';
import { kept } from '../src/index.js';

const stored = new URL('fixtures/version-1/', import.meta.url);

test('a bundle of format version 1 gives the predictions that it gave when it was saved', () =>
  expectStoredPredictions(kept, stored));

test('a checkpoint of format version 1 takes its last step, although the task has gained a setting', async () => {
  const { settings, examples, predictions } = readJson(new URL('run.json', stored));
  const [folder, steps] = [scratchFolder(), []];
  cpSync(new URL('checkpoint', stored), folder, { recursive: true });
  const task = { ...kept, settings: kept.settings.extend({ novelty: z.int().default(4) }) };
  const options = { ...quiet, settings, dev: examples, onStep: ({ step }) => void steps.push(step) };
  const pipeline = await owned(Pipeline.train(task, examples, { ...options, checkpoints: { folder, resume: true } }));
  expect(steps).toEqual([40]);
  expectClose(await pipeline.predict(examples), predictions, 2);
});
