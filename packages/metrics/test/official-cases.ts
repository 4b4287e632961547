import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scoreConversational, scoreRelations } from '../src/index.js';

const unanswerable = 37;
const typesOf = (ids) => ids.filter((id) => id !== unanswerable).map(String);

/** DialogRE's layout as examples whose relation types are the ids. */
const examplesOf = (dialogues) =>
  dialogues.map(([lines, pairs]) => ({
    turns: lines.map((line) => {
      const [, speaker, text] = /^(.*?): ?(.*)$/s.exec(line);
      return { speaker, text };
    }),
    pairs: pairs.map(({ x, y, rid, t }) => ({
      head: x,
      tail: y,
      relations: rid.flatMap((id, index) => (id === unanswerable ? [] : { type: String(id), trigger: t[index] })),
    })),
  }));

const near = (precision, recall, f1) => ({
  precision: expect.closeTo(precision, 12),
  recall: expect.closeTo(recall, 12),
  f1: expect.closeTo(f1, 12),
});

/** One test for each case of a file of predictions and the scores that DialogRE's evaluate.py gave them. */
export function testOfficialCases(path) {
  const file = JSON.parse(readFileSync(path, 'utf8'));
  const gold = examplesOf(file.gold);
  test.for(file.cases)('$name', ({ pred, predPrefix, expected }) => {
    const predicted = gold.map((example, index) => ({
      ...example,
      pairs: example.pairs.map((pair, at) => ({
        ...pair,
        relations: typesOf(pred[index][at]).map((type) => ({ type })),
      })),
    }));
    expect(scoreRelations(gold, predicted).relation).toEqual(near(expected.P, expected.R, expected.F1));
    const conversational = scoreConversational(gold, (index, at, turns) => typesOf(predPrefix[index][at][turns - 1]));
    expect(conversational).toEqual(near(expected.Pc, expected.Rc, expected.F1c));
  });
}
