import { join } from 'node:path';
import { collect, readEvents } from '@ie-prompt/data';
import { describe, expect, test } from 'vitest';
import { createExtractor, deriveDictionary, measureKnowledge } from '../src/index.js';

const data = process.env.IE_PROMPT_DATA;
const percent = (fraction) => Number((100 * fraction).toFixed(1));
const rowOf = ({ recall, noise, hintsPerText }) => ({
  recall: percent(recall),
  precision: percent(1 - noise),
  hints: Number(hintsPerText.toFixed(1)),
});

describe.skipIf(!data)('K(x) on real data (skipped unless IE_PROMPT_DATA is set)', () => {
  test.for([
    ['GENEVA', 'geneva/derived/train.rebuilt.json', 'geneva/val.json', 88],
    ['PHEE', 'phee/json/train.json', 'phee/json/dev.json', 80],
  ])('on %s it is short, finds most triggers, and is alike in training and dev', async ([name, ...rest]) => {
    const [trainPath, devPath, leastRecall] = rest;
    const [train, dev] = await Promise.all([trainPath, devPath].map((path) => collect(readEvents(join(data, path)))));
    const dictionary = await deriveDictionary(train);
    const derivedFrom = (examples) => deriveDictionary(examples, { types: Object.keys(dictionary) });
    const eighth = await derivedFrom(train.filter((_, index) => index % 8 === 0));
    const onDev = async (concepts, options) => rowOf(measureKnowledge(await createExtractor(concepts, options), dev));
    const extractor = await createExtractor(dictionary);
    const rows = {
      dev: await onDev(dictionary),
      'train, leave-one-out': rowOf(measureKnowledge(extractor, train, { leaveOneOut: true })),
      'train, own labels in': rowOf(measureKnowledge(extractor, train)),
      'dev, not capped': await onDev(dictionary, { limit: Infinity, typesPerWord: Infinity, minScore: 0 }),
      'dev, minScore 0.2': await onDev(dictionary, { minScore: 0.2 }),
      'dev, threshold 0.99': await onDev(dictionary, { threshold: 0.99 }),
      'dev, an eighth of train': await onDev(eighth),
      'dev, type names only': await onDev(await derivedFrom([])),
    };
    console.log(name);
    console.table(rows);

    expect(rows.dev.recall).toBeGreaterThan(leastRecall);
    expect(rows.dev.hints).toBeLessThan(4.5);
    expect(Math.abs(rows['train, leave-one-out'].recall - rows.dev.recall)).toBeLessThan(2);
  });
});
