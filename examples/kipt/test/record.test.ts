import { openCheckpoint } from '@ie-prompt/backbones';
import { parseExample } from '@ie-prompt/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fixture } from '../../../packages/backbones/test/scratch.js';
import { recordFormat } from '../src/record.js';
import { roundTrip } from './round-trip.js';

const { tokenizer } = await openCheckpoint(fixture('t5'));
const types = ['Fail', 'Harm', 'Search', 'Search and rescue', '爆炸', '火灾'];
const record = await recordFormat(tokenizer, types);

/** `[burst|Fail,Harm]` marks a trigger and its types. */
function marked(source: string) {
  const example = { text: '', events: [] };
  for (const [, plain, text, names] of source.matchAll(/([^[]+)|\[(.*?)\|(.*?)\]/g)) {
    const start = example.text.length;
    example.text += plain ?? text;
    for (const type of names?.split(',') ?? []) example.events.push({ type, text, start, end: example.text.length });
  }
  return example;
}

test.each([
  'The dam [burst|Fail] and then the levee [burst|Fail].',
  'The dam burst and then the levee [burst|Fail].',
  'Toward dawn the [war|Harm] ended.',
  'drug-[induced|Harm] rash',
  'Stress [triggers|Harm] migraine and fatigue.',
  '[Stress|Harm] triggers migraine [and|Search] fatigue.',
  '[Stress triggers|Harm] migraine and fatigue.',
  'Crews [combed|Search and rescue] the hills for the rescue.',
  'Crews [combed|Search] the hills for the [rescue|Search and rescue].',
  'The dam [burst|Fail,Harm].',
  'It broke, and then it [broke down|Fail].',
  'There were [none|Fail].',
  '🚒 Crews [evacuated|Search] [Győr|Harm] <[north|Fail]>.',
  '工厂昨天发生[爆炸|爆炸]',
  '工厂昨天发生[爆炸|火灾]',
  'It was calm.',
  'It was calm. Then the dam [burst|Fail].',
  '',
])('%j survives the trip through the target', async (source) => {
  expect(await roundTrip(record, [marked(source)])).toEqual([marked(source)]);
});

test.each([
  ['Toward dawn the war ended.', 'war', 16, 19],
  ['drug-induced rash', 'induced', 5, 12],
  ['工厂昨天发生爆炸', '爆炸', 6, 8],
])('in %j, the trigger %j without offsets comes back as %d to %d', async (text, trigger, start, end) => {
  const example = parseExample({ text, events: [{ type: 'Harm', text: trigger }] }, { where: 'case', kind: 'events' });
  expect((await roundTrip(record, [example]))[0].events).toEqual([{ type: 'Harm', text: trigger, start, end }]);
});

test('the target reads as in the paper, in text order', async () => {
  const { text, events } = marked('The war and the [war|Harm] [ended|Fail].');
  const [sentence] = await record.read([text]);
  const written = (events) => tokenizer.decode(record.write(sentence, events));
  expect(await written(events.slice(1))).toBe('ended triggers Fail</s>');
  expect(await written(events.toReversed())).toMatch(/^war .+2.+ triggers Harm and ended triggers Fail<\/s>$/);
  expect(await written([])).toBe('none</s>');
});

test('on any text, spans of whole words come back exactly, and slice to their text', () => {
  const word = fc.oneof(
    fc.string({ unit: 'binary', minLength: 1, maxLength: 4 }).filter((text) => !/\s/.test(text)),
    fc.constantFrom('and', 'triggers', 'none', '(2)', 'rescue', 'Search', '</s>', 'war', 'war.', '\u200b'),
  );
  const label = fc.tuple(fc.nat(), fc.integer({ min: 1, max: 3 }), fc.constantFrom(...types));
  const property = fc.asyncProperty(fc.array(word, { minLength: 1 }), fc.array(label), async (words, labels) => {
    const events = labels.map(([place, length, type]) => {
      const first = place % words.length;
      const [start, text] = [
        words.slice(0, first).join('').length + first,
        words.slice(first, first + length).join(' '),
      ];
      return { type, text, start, end: start + text.length };
    });
    const distinct = (events) => new Set(events.map((event) => JSON.stringify(event)));
    expect(distinct((await roundTrip(record, [{ text: words.join(' '), events }]))[0].events)).toEqual(
      distinct(events),
    );
  });
  return fc.assert(property, { seed: 1, numRuns: 300 });
});
