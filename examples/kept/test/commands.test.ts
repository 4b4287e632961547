import { conversationalScore, Pipeline } from '@ie-prompt/core';
import { scoreConversational } from '@ie-prompt/metrics';
import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { fixture } from '../../../packages/backbones/test/scratch.js';
import { command, expectMistake, output, piped, records } from '../../../packages/cli/test/terminal.js';
import { expectClose, owned, quiet, untrained } from '../../../packages/core/test/tiny.js';
import { jsonl, save } from '../../../packages/data/test/scratch.js';
import { kept } from '../src/index.js';

const pair = (head, tail, type?, trigger?) => ({ head, tail, relations: type ? [{ type, trigger }] : [] });
const turns = (...texts) => texts.map((text, i) => ({ speaker: `Speaker ${1 + (i % 2)}`, text }));
const dialogues = [
  {
    id: 'a',
    turns: turns('Hello.', 'Who is Tomas?', 'My brother.', 'I see.'),
    pairs: [pair('Speaker 1', 'Tomas', 'per:siblings', 'brother'), pair('Speaker 2', 'Tomas')],
  },
  {
    id: 'b',
    turns: turns('Where do you live?', 'In Oslo.', 'So far!'),
    pairs: [
      pair('Speaker 2', 'Oslo', 'per:home'),
      pair('Oslo', 'Speaker 1'),
      pair('Speaker 2', 'Oslo town', 'per:home'),
    ],
  },
];
const typesIn = (examples) =>
  examples.map(({ pairs }) => pairs.map(({ relations }) => relations.map(({ type }) => type)));
const file = (...lines) => save({ 'data.jsonl': jsonl(...lines) });
const data = file(...dialogues);
const model = join(dirname(data), 'model');
const backbone = ['--backbone', fixture('roberta')];

let training;
beforeAll(async () => {
  const words = ['--dev', data, '--out', model, '--epochs', '2', '--set', 'rate=0.01', '--set', 'head=sigmoid'];
  training = await command(kept, ['train', file(...Array(60).fill(dialogues).flat()), ...words, ...backbone]);
});

test('train shows all three losses, and learns', () => {
  expect(training).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`Saved epoch 2 in ${model}, with dev F1 100.0. It predicts in `),
  });
  expect(training.stderr).toMatch(/epoch 2: relation [\d.]+, trigger [\d.]+, contrast [\d.]+; dev F1/);
});

test('predict gives the same from a file, from stdin and in a new process', async () => {
  const printed = await output(kept, ['predict', model, data]);
  expect(typesIn(records(printed))).toEqual(typesIn(dialogues));
  const unlabelled = dialogues.map((one) => ({ ...one, pairs: one.pairs.map(({ head, tail }) => ({ head, tail })) }));
  expect(await output(kept, ['predict', model], piped(jsonl(...unlabelled)))).toBe(printed);
  const words = [fileURLToPath(new URL('../bin/kept.js', import.meta.url)), 'predict', model, data, '--threads', '1'];
  expect(spawnSync(process.execPath, words, { encoding: 'utf8' })).toMatchObject({ stdout: printed, stderr: '' });
});

test('evaluate gives F1, a baseline, and an F1c that equals predicting every pair from every prefix', async () => {
  const scores = JSON.parse(
    await output(kept, ['evaluate', model, data, '--json', '--conversational', '--baseline', data]),
  );
  expect(scores.relation).toEqual({ precision: 1, recall: 1, f1: 1 });
  expectClose(scores.baseline.relation, { precision: 2 / 5, recall: 2 / 3, f1: 0.5 });
  expectClose(scores.conversational, await longWay(await owned(Pipeline.load(kept, model, quiet))));
  expect(await output(kept, ['evaluate', model, data, '--conversational'])).toMatch(/^F1c( +[\d.]+){3}$/m);
});

async function longWay(pipeline) {
  const found = new Map();
  for (const [index, { turns, pairs }] of dialogues.entries())
    for (const [place, one] of pairs.entries())
      for (let count = 1; count <= turns.length; count++) {
        const predicted = await pipeline.predict([{ turns: turns.slice(0, count), pairs: [one] }]);
        found.set(String([index, place, count]), typesIn(predicted)[0][0]);
      }
  return scoreConversational(dialogues, (...key) => found.get(String(key)));
}

describe.each([false, true])('with shared: %s', (shared) => {
  test('a pair alone equals the pair among others, and so the short way to F1c equals the long one', async () => {
    const pipeline = await untrained(kept, dialogues, {
      shared,
      labelWords: { 'per:home': 'and', 'per:siblings': 'the' },
    });
    const singles = dialogues.flatMap((dialogue) => dialogue.pairs.map((one) => ({ ...dialogue, pairs: [one] })));
    const alone = [];
    for (const single of singles) alone.push((await pipeline.predict([single]))[0].pairs[0]);
    expect(alone.flatMap(({ relations }) => relations).length).toBeGreaterThan(1);
    expectClose(
      (await pipeline.predict(dialogues)).flatMap(({ pairs }) => pairs),
      alone,
    );
    const short = await conversationalScore(dialogues, (examples) => pipeline.predict(examples));
    expect(short).toEqual(await longWay(pipeline));
    expect(short.f1).toBeGreaterThan(0);
  });
});

test('a long dialogue keeps the turn that names an argument, and the result says that it was cut', async () => {
  const long = { ...dialogues[0], turns: turns(...Array(150).fill('And so on.'), 'Tomas is my brother.') };
  expect(
    records(await output(kept, ['predict', model, file(long, dialogues[0])])).map(({ truncated }) => truncated),
  ).toEqual([true, undefined]);
  const shown = await output(kept, ['preview', file(long), '--model', model]);
  expect(shown).toMatch(
    /^prompt: .*Tomas is my brother\.<\/s>\[soft1\.0\]\[S1\]\[soft2\.0\]<mask>\[soft3\.0\] Tomas\[soft4\.0\]<\/s>$/m,
  );
});

test('preview shows speakers as tokens, and every occurrence of the trigger masked', async () => {
  const spoken = [
    { speaker: 'Speaker 1, Speaker 2', text: 'Our brother.' },
    { speaker: 'Speaker 10', text: 'Brother? Not brotherly.' },
  ];
  const shown = await output(kept, ['preview', file({ turns: spoken, pairs: [dialogues[0].pairs[0]] }), ...backbone]);
  expect(shown).toContain('prompt: <s>[S1], Speaker 2: Our brother. Speaker 10: Brother?');
  expect(shown).toMatch(
    /^masked: .*Our(<mask>)+\. Speaker 10:(<mask>)+\? Not brotherly\.<\/s>\[S1\] person siblings Tomas<\/s>$/m,
  );
});

describe('a plain transcript', () => {
  const transcript = 'Ida Voss: Hello.\r\nBo: Who is Tomas?\r\nIda Voss: My brother.\r\nBo: I see.\r\n';

  test('gets pairs of its speakers and names, which are read as in training and named as in the input', async () => {
    const [result] = records(await output(kept, ['predict', model], piped(transcript)));
    const [known] = records(await output(kept, ['predict', model, data]));
    expect(Object.keys(result)).toEqual(['turns', 'pairs']);
    expect(result.turns.map(({ speaker }) => speaker)).toEqual(['Ida Voss', 'Bo', 'Ida Voss', 'Bo']);
    expect(result.pairs).toHaveLength(6);
    const aboutTomas = result.pairs.filter(({ tail }) => tail === 'Tomas');
    expectClose(
      aboutTomas,
      known.pairs.map((one, i) => ({ ...one, head: ['Ida Voss', 'Bo'][i] })),
    );
  });

  test('keeps its names for a model that was trained on names', async () => {
    const named = {
      turns: [
        { speaker: 'Ida', text: 'Hi.' },
        { speaker: 'Bo', text: 'Hi.' },
      ],
      pairs: [pair('Ida', 'Cy', 'per:boss')],
    };
    expect(await output(kept, ['preview', file(named), ...backbone])).toContain('[S1]: Hi. Bo: Hi.');
    expect(await output(kept, ['preview', file(named), '--model', model])).toContain('[S1]: Hi. Speaker 2: Hi.');
  });

  test('is told from a native example that asks nothing', async () => {
    const { turns } = dialogues[0];
    const results = records(await output(kept, ['predict', model, file({ turns, pairs: [] }, { turns })]));
    expect(results.map(({ pairs }) => pairs.length)).toEqual([0, 6]);
  });

  test('with too many names keeps the commonest, and says so', async () => {
    const lines = [...Array(16).keys(), 15].map((i) => `P${i}: Hi.`);
    const [{ pairs, truncated }] = records(await output(kept, ['predict', model], piped(lines.join('\n'))));
    expect([pairs.length, pairs.at(-1).head, truncated]).toEqual([210, 'P15', true]);
  });
});

test('schema drafts label words, and a note tells of words for no label', async () => {
  const { stdout, stderr } = await command(kept, ['schema', data, '--set', 'labelWords={"per:home":"lives in"}']);
  expect(JSON.parse(stdout)).toEqual({
    labels: ['per:home', 'per:siblings'],
    labelWords: { 'per:home': 'lives in', 'per:siblings': 'person siblings' },
  });
  expect(stderr).toMatch(/^per:home +2$/m);
  const config = save({ 'schema.json': stdout.replace('"per:siblings":', '"per:sibling":') });
  expect(await command(kept, ['preview', data, '--config', config, ...backbone])).toMatchObject({
    stdout: expect.stringContaining('target: lives in'),
    stderr: expect.stringMatching(/"labelWords" has words for names that are not among the labels: "per:sibling"/),
  });
});

describe('an example whose arguments cannot fit', () => {
  const bad = { text: 'a', pairs: [pair('a', 'long '.repeat(600), 'per:home')] };
  const mixed = file(...dialogues, bad);

  test.each([
    [mixed, data, /^Example number 3: The prompt needs \d+ tokens/],
    [data, mixed, /^Example number 3 of the dev data: The prompt needs \d+ tokens/],
  ])('is named before the first step', async (train, dev, message) => {
    const words = ['--dev', dev, '--out', join(dirname(data), 'never'), '--set', 'batchSize=1', ...backbone];
    expectMistake(await command(kept, ['train', train, ...words]), message);
  });

  test('is named in a prediction, after the results before it', async () => {
    const result = await command(kept, ['predict', model, mixed]);
    expectMistake(result, /^Example number 3: .*Shorten "head" or "tail"/);
    expect(records(result.stdout)).toHaveLength(2);
  });
});

test.each([
  ['events', ['predict', model, file({ text: 'a', events: [] })], /data\.jsonl:1: .*relations are needed/],
  ['a T5 for an encoder', ['preview', data, '--backbone', fixture('t5')], /needs an encoder/],
  [
    'data without a relation',
    ['preview', file({ text: 'a b', pairs: [pair('a', 'b')] }), ...backbone],
    /has no relations/,
  ],
])('%s is a mistake', async (_, words, message) => expectMistake(await command(kept, words), message));
