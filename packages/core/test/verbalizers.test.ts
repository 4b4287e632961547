import { relatedWords } from '@ie-prompt/wordnet';
import { expect, test } from 'vitest';
import { expectRefusal, fixture } from '../../backbones/test/scratch.js';
import { expandWords, field, loadBackbone, Seq2Seq, template, verbalizer } from '../src/index.js';
import { dealExamples, expectClose, owned, quiet, tinyCloze } from './tiny.js';

test('calibration gives all labels the same mean score, however often it is done', async () => {
  const model = await tinyCloze({ calibrated: true });
  await model.calibrate(dealExamples.slice(0, 1));
  const [{ scores }] = await model.predict(dealExamples.slice(0, 1));
  expectClose(scores, { founded: 1 / 3, acquired: 1 / 3, none: 1 / 3 });

  await model.calibrate(dealExamples);
  const predictions = await model.predict(dealExamples);
  const totals = model.labels.map((label) => predictions.reduce((sum, { scores }) => sum + Math.log(scores[label]), 0));
  expectClose(totals, [totals[0], totals[0], totals[0]]);
  await expectRefusal((await tinyCloze()).calibrate(dealExamples), /calibrated: true/);
  await expectRefusal(tinyCloze({ calibrated: true, multiLabel: true }), /tuneThreshold/);
});

test('WordNet gives synonyms first, and no names or phrases', async () => {
  const [bought, unknown] = await relatedWords([['bought'], ['zzxq']]);
  expect(bought.slice(0, 2)).toEqual(['buy', 'purchase']);
  expect(bought.join('')).toMatch(/^[a-z]+$/);
  expect(unknown).toEqual([]);
});

test('a label gains only words of one token that no other label reaches', async () => {
  const backbone = await loadBackbone(fixture('roberta'), quiet);
  const expand = (words) => expandWords(backbone, words);
  expect(await expand({ a: 'instructor', b: 'explode' })).toEqual({
    a: ['instructor', 'teacher'],
    b: ['explode', 'burst'],
  });
  expect(await expand({ a: 'instructor', b: 'teacher' })).toEqual({ a: ['instructor'], b: ['teacher'] });
});

test('without a mask, T5 is asked for the first token that it would write', async () => {
  const prompt = template`${field('text')} Answer:`;
  const words = { teacher: 'teacher', died: 'died', burst: 'burst' };
  const cloze = await tinyCloze({ template: prompt, verbalizer: verbalizer(words) }, fixture('flan-t5'));
  const writer = await owned(Seq2Seq.create(cloze.backbone, { template: prompt }));
  const encoded = await cloze.backbone.tokenizer.encode(Object.values(words));
  expect(encoded.map(({ ids }) => ids.length)).toEqual([1, 1, 1]);
  const grammar = () => encoded.map(({ ids }, i) => ({ tokens: ids, value: cloze.labels[i] }));
  expectClose(
    (await cloze.predict(dealExamples)).map(({ label, score }) => [label, score]),
    (await writer.predict(dealExamples, { grammar })).map(({ value, probabilities }) => [value, probabilities[0]]),
  );
  await expectRefusal(tinyCloze({ shared: true }, fixture('t5')), /"shared" needs an encoder/);
});
