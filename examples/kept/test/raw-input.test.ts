import { Pipeline } from '@ie-prompt/core';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fixture } from '../../../packages/backbones/test/scratch.js';
import { command, expectMistake, output, piped, records } from '../../../packages/cli/test/terminal.js';
import { owned, quiet } from '../../../packages/core/test/tiny.js';
import { jsonl, save } from '../../../packages/data/test/scratch.js';
import { kept } from '../src/index.js';

const pair = (head, tail, type?, score?) => ({ head, tail, relations: type ? [{ type, score }] : [] });
const turns = [
  { speaker: 'Ana', text: 'I married Tomas.' },
  { speaker: 'Ben', text: 'Good.' },
];
const dialogues = [{ turns, pairs: [pair('Ana', 'Tomas', 'spouse')] }];
const settings = { backbone: fixture('roberta'), maxSteps: 1, precision: 'fp32' };

/** KEPT, but its model gives these scores for "spouse", and no relation to other pairs. */
const answering = (scores) => ({
  ...kept,
  module: undefined,
  build: async (context) => ({
    ...(await kept.build(context)),
    predict: async (examples) =>
      examples.map((example) => ({
        ...example,
        pairs: example.pairs.map(({ head, tail }) => {
          const score = scores[`${head} ${tail}`];
          return pair(head, tail, score && 'spouse', score);
        }),
      })),
  }),
});
const relatedIn = ({ pairs }) => pairs.flatMap(({ head, tail, relations }) => (relations[0] ? `${head} ${tail}` : []));

async function trained(task, examples) {
  const data = save({ 'data.jsonl': jsonl(...examples) });
  const [model, config] = [join(dirname(data), 'model'), save({ 'settings.json': JSON.stringify(settings) })];
  return { data, model, ...(await command(task, ['train', data, '--dev', data, '--out', model, '--config', config])) };
}

describe('the threshold for raw input', () => {
  const task = answering({ 'Ana Tomas': 0.9, 'Ben Tomas': 0.6, 'Ana Ben': 0.95 });

  test('is chosen on raw dev input, is saved, and leaves given pairs alone', async () => {
    const { data, model, stdout } = await trained(task, dialogues);
    expect(stdout).toMatch(
      /with dev F1 100\.0\..*\nDev F1, raw input: 66\.7, with precision 50\.0 and recall 100\.0\./,
    );
    const inputs = jsonl({ turns }, { turns, pairs: [pair('Ben', 'Tomas')] });
    const results = records(await output(task, ['predict', model], piped(inputs)));
    expect(results.map(relatedIn)).toEqual([['Ana Ben', 'Ana Tomas'], ['Ben Tomas']]);

    expect(await output(task, ['evaluate', model, data])).toMatch(
      /^F1( +100\.0){3}\nF1, raw input +50\.0 +100\.0 +66\.7$/m,
    );
    expect(await output(task, ['evaluate', model, data, '--max-raw', '0'])).not.toContain('raw');
  });

  test('is scored by the library too, on a sample where the data is large', async () => {
    const pipeline = await owned(Pipeline.train(task, dialogues, { ...quiet, settings, dev: dialogues }));
    const many = Array.from({ length: 200 }, (_, i) => ({
      ...dialogues[0],
      turns: [...turns, { speaker: 'Ben', text: `${i}` }],
    }));
    expect((await pipeline.evaluate(many)).raw).toMatchObject({ precision: 0.5, recall: 1, texts: 167, of: 200 });
  });
});

test('of two directions the likelier is reported, unless the training data has that relation both ways', async () => {
  const task = answering({ 'Ana Tomas': 0.6, 'Tomas Ana': 0.55, 'Ben Tomas': 0.7, 'Tomas Ben': 0.8 });
  const mutual = [{ turns, pairs: [...dialogues[0].pairs, pair('Tomas', 'Ana', 'spouse')] }];
  const found = [];
  for (const train of [dialogues, mutual]) {
    const pipeline = await owned(Pipeline.train(task, train, { ...quiet, settings, dev: train }));
    found.push(relatedIn((await pipeline.predict([{ turns, pairs: [], raw: true }]))[0]));
  }
  expect(found).toEqual([
    ['Ana Tomas', 'Tomas Ben'],
    ['Ana Tomas', 'Ben Tomas', 'Tomas Ana', 'Tomas Ben'],
  ]);
});

test('a model that saw only related pairs refuses to propose any, and says why', async () => {
  const rows = [{ text: 'the cook married the baker', pairs: [pair('the cook', 'the baker', 'spouse')] }];
  const task = answering({ 'the cook the baker': 0.9 });
  const { data, model, stderr } = await trained(task, rows);
  const why = /needs to be given its pairs\. Only 0 of the 1 pairs/;
  expect(stderr).toMatch(why);
  expectMistake(await command(task, ['predict', model], piped('Ana: I know Tomas.')), why);
  expect(await command(task, ['evaluate', model, data])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^F1( +100\.0){3}\n\n/m),
    stderr: expect.stringMatching(why),
  });
});

test('a model that finds nothing says that it loses to its baseline, and has no precision', async () => {
  const task = answering({});
  const { data, model, stderr } = await trained(task, dialogues);
  expect(stderr).toMatch(
    /no better than its trivial baseline: its F1 on dev is 0\.0, and commonest relation scores 66\.7.*Try/,
  );
  const table = await output(task, ['evaluate', model, data]);
  expect(table.match(/^(F1|spouse).*$/gm).map((line) => line.split(/ {2,}/).slice(1))).toEqual(
    Array(3).fill(['0.0', '0.0']),
  );
});
