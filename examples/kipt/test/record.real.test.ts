import { openCheckpoint } from '@ie-prompt/backbones';
import { collect, labelsOf, readEvents, scoreEvents } from '@ie-prompt/core';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recordFormat } from '../src/record.js';
import { roundTrip } from './round-trip.js';

const root = process.env.IE_PROMPT_DATA;
const tokenizer = root && (await openCheckpoint('google-t5/t5-small')).tokenizer;

test.for([
  'geneva/derived/train.rebuilt.json',
  'geneva/val.json',
  'geneva/test.json',
  ...['json', 'eeqa'].flatMap((form) => ['train', 'dev', 'test'].map((split) => `phee/${form}/${split}.json`)),
  'litbank/tsv',
  'litbank/brat',
])('the gold events of %s score at least 99.5 F1 as targets', async (path, { skip }) => {
  if (!root) return skip('IE_PROMPT_DATA is unset.');
  const gold = await collect(readEvents(join(root, path), { onWarning() {} }));
  const record = await recordFormat(tokenizer, labelsOf(gold));
  const { f1 } = scoreEvents(gold, await roundTrip(record, gold)).classification;
  console.log(`${path}: Trig-C ${(100 * f1).toFixed(2)}`);
  expect(f1).toBeGreaterThanOrEqual(0.995);
});
