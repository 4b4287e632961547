import { collect, labelsOf, Pipeline } from '@ie-prompt/core';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { kept } from '../src/index.js';

const data = process.env.IE_PROMPT_DATA;

test('KEPT previews and trains on Chinese DialogRE', async ({ skip }) => {
  if (!data) return skip('IE_PROMPT_DATA is unset.');
  const all = await collect(kept.read(join(data, 'dialogre/cn/dev.json')));
  const settings = {
    backbone: 'google-bert/bert-base-multilingual-cased',
    tune: 'lora',
    labels: labelsOf(all),
  } as const;
  const pipeline = await Pipeline.create(kept, all, { threads: 1, settings });
  onTestFinished(() => pipeline.dispose());

  const example = all.find(({ turns, pairs }) => turns.length < 6 && pairs[0].relations[0]?.trigger);
  const [shown] = await pipeline.preview(example);
  console.log(shown);
  const [trigger, squeezed] = [example.pairs[0].relations[0].trigger, (text) => text.replaceAll(' ', '')];
  expect(trigger).toMatch(/\p{Script=Han}/u);
  expect(squeezed(shown.prompt)).toContain(trigger);
  expect(shown.prompt).toMatch(/\[S[12]\]/);
  expect(squeezed(shown.masked)).not.toContain(trigger);

  const { history } = await pipeline.system.train([example], { maxSteps: 1, batchSize: 2 });
  expect(history[0].losses.relation).toBeGreaterThan(0);
  expect(history[0].losses.trigger).toBeGreaterThan(0);
});
