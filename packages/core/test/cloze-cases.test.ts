import { describe, expect, test } from 'vitest';
import { expectRefusal } from '../../backbones/test/scratch.js';
import { field, mask, soft, template, verbalizer } from '../src/index.js';
import { dealExamples, expectClose, tinyCloze } from './tiny.js';

test.each([
  [0, template`${field('text')}`],
  [2, template`${field('text')}${mask}${mask}`],
])('a template with %d masks is refused when the model is built', (count, template) =>
  expectRefusal(tinyCloze({ template }), new RegExp(`has ${count} masks, and its verbalizer reads one`)),
);

describe.each([false, true])('with trainable: %s, label words', (trainable) => {
  test.each([
    ['河流', '河岸'],
    ['reorganize', 'reorient'],
  ])('%s and %s share their first token, and still score differently', async (a, b) => {
    const model = await tinyCloze({ verbalizer: verbalizer({ a, b }, { trainable }) });
    const [first, second] = await model.backbone.tokenizer.encode([` ${a}`, ` ${b}`]);
    expect(first.ids[0]).toBe(second.ids[0]);
    const [{ scores }] = await model.predict([dealExamples[0]]);
    expect(Math.abs(scores.a - scores.b)).toBeGreaterThan(1e-4);
  });

  test('with the same tokens are refused', () =>
    expectRefusal(
      tinyCloze({ verbalizer: verbalizer({ a: 'river', b: ' river' }, { trainable }) }),
      /"a" and "b" have the same tokens/,
    ));
});

test('a prediction says whether its input was cut', async () => {
  const model = await tinyCloze({ template: template`${field('text', { truncate: 'end' })}${soft(40)}${mask}` });
  const predictions = await model.predict([{ text: 'the port '.repeat(900) }, { text: 'the port' }, { text: '' }]);
  expect(predictions.map(({ truncated }) => truncated)).toEqual([true, false, false]);
  expect(await model.predict([])).toEqual([]);
});

describe.each([false, true])('with shared: %s', (shared) => {
  test.each(['fp32', 'int8'])('an input scores the same alone and in any batch, in %s', async (precision) => {
    const model = await tinyCloze({ shared });
    const text = 'Ida started Acme, which bought Initech. ';
    // Enough questions on one text to need several passes, and a text that has to be cut.
    const inputs = [
      ...dealExamples,
      ...Array.from({ length: 40 }, (_, i) => ({ text, head: 'Acme', tail: `Initech ${i}` })),
      ...['Bo', 'Bo '.repeat(30)].map((head) => ({ text: text.repeat(40), head, tail: 'Ida' })),
    ];
    const alone = [];
    for (const input of inputs) alone.push(...(await model.predict([input], { precision })));
    expect(new Set(alone.map(({ score }) => score.toFixed(4))).size).toBeGreaterThan(5);
    expectClose(await model.predict(inputs, { precision }), alone);
    expectClose(await model.predict(inputs.toReversed(), { precision }), alone.toReversed());
  });
});
