import { openCheckpoint } from '@ie-prompt/backbones';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expectRefusal, fixture } from '../../backbones/test/scratch.js';
import { field, mask, openPromptTemplate, sep, soft, template } from '../src/index.js';

const { tokenizer } = await openCheckpoint(fixture('roberta'));
const read = (source) => openPromptTemplate(source, tokenizer);
const cut = { truncate: 'end' } as const;

test('reads fields, masks and text, and cuts what OpenPrompt cuts', async () => {
  expect(await read(`{"placeholder": "text_a"}  It   was {'meta':'who', } {"mask"}.{"special": "<sep>"}`)).toEqual(
    template`${field('text_a', cut)} It   was ${field('who')} ${mask}.${sep}`,
  );
  expect(await read('{"placeholder": "a", "shortenable": False}{"meta": "b", "shortenable": True}')).toEqual(
    template`${field('a')}${field('b', cut)}`,
  );
});

test('reads soft tokens from words, repeated and shared', async () => {
  const source = '{"soft"}{"soft": "the teacher", "soft_id": 1}{"soft": None, "duplicate": 3}{"soft_id": 1}';
  const words = soft(2, { name: 'soft2', init: { text: 'the teacher' } });
  const same = soft(1, { name: 'soft4' });
  expect(await read(`${source}{"soft": None, "duplicate": 2, "same": True}`)).toEqual({
    parts: [soft(1, { name: 'soft1' }), words, soft(3, { name: 'soft3' }), words, same, same],
  });
});

test('any text survives in a block', async () => {
  const survives = fc.asyncProperty(fc.string({ unit: fc.constantFrom(...'{}"\'\\:, \n\u0001aé🚒') }), async (text) => {
    expect((await read(`{"text": ${JSON.stringify(text)}}`)).parts).toEqual([{ kind: 'text', text }]);
  });
  await fc.assert(survives, { seed: 1 });
});

test.each([
  ['It {"mask"', /character 4 is not closed/],
  ['{"text": "a" + "b"}', /holds more than strings/],
  ['{"meta": "a", "post_processing": lambda s: s.lower()}', /holds more than strings/],
  ['{"mask": None, "length": 3}', /the key "length"/],
  ['{"special": "<cls>"}', /"special" may be/],
  ['{"soft": None, "duplicate": 99999999999}', /up to 10000/],
])('refuses %s', (source, message) => expectRefusal(read(source), message));
