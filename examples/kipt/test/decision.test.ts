import { expect, test } from 'vitest';
import { cautiousRule, chooseRule, decide } from '../src/decision.js';

const at = (start: number, score?: number) => ({ type: 'A', text: 'x', start, end: start + 1, score });

test('without a rule the events are those that were written, and with one the hints have their share', () => {
  const evidence = { written: [at(4, 0.5), at(0, 0.25)], found: [{ ...at(4, 1), lemma: 'x' }, at(8, 0.75)] };
  expect(decide(evidence, {})).toEqual([at(0, 0.25), at(4, 0.5)]);
  expect(decide(evidence, { hintWeight: 0.5, minScore: 0.2 })).toEqual([at(4, 0.75), at(8, 0.375)]);
});

test('the rule follows whichever is right on dev, keeps what is given, and stays plain on little data', () => {
  const dev = (count, written, found) => Array(count).fill({ gold: [at(0)], written, found });
  const unsure = [at(0, 0.9), at(2, 0.32)];
  expect(chooseRule(dev(50, unsure, []), {})).toEqual({ hintWeight: 0, minScore: 0.35 });
  expect(chooseRule(dev(49, unsure, []), {})).toEqual({ hintWeight: 0, minScore: 0 });
  expect(chooseRule(dev(50, unsure, []), { minScore: 0 })).toEqual({ hintWeight: 0, minScore: 0 });
  const hinted = dev(50, [at(2, 0.9)], [at(0, 0.6)]);
  expect(decide(hinted[0], chooseRule(hinted, {}))).toMatchObject([{ start: 0 }]);
  expect(chooseRule(hinted, { hintWeight: 0 }).hintWeight).toBe(0);
});

test('after training without real negatives, a small dev leaves the rule that keeps the stronger half of the hints', () => {
  const train = [0.2, 0.5, 0.6, 0.7, 0.9].map((score) => ({ gold: [at(0)], found: [at(0, score), at(2, 0.1)] }));
  const cautious = cautiousRule(train);
  const evidence = { written: [at(0, 0.99), at(2, 0.99), at(4, 0.3)], found: [at(0, 0.6), at(2, 0.5), at(4, 0.6)] };
  expect(decide(evidence, chooseRule([], {}, cautious))).toMatchObject([{ start: 0 }]);
  expect(chooseRule([], { minScore: 0 }, cautious)).toEqual({ hintWeight: 0, minScore: 0 });
});
