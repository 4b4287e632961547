/** Relations in input that comes without pairs: how they are scored, and which of them are reported. */
import type { RelationExample } from '@ie-prompt/data';
import { createRandom } from '@ie-prompt/data/random';
import { scoreProposed } from '@ie-prompt/metrics';
import { byText, countRelated } from './drawn-pairs.js';
import { proposePairs } from './pairs.js';
import type { RawInput } from './task.js';

const CUTS = [...Array.from({ length: 20 }, (_, i) => i / 20), 0.98, 0.99];
/** With fewer pairs without a relation, for each related one, a model learns that every pair is related. */
const FEWEST_NEGATIVES = 0.1;
/** A text has about ten times as many proposed pairs as stated ones, so large data is sampled. */
const ENOUGH_PAIRS = 1000;

const countPairs = (examples: readonly RelationExample[]) => examples.reduce((sum, { pairs }) => sum + pairs.length, 0);

const above = (result: RelationExample, minScore: number): RelationExample => ({
  ...result,
  pairs: result.pairs.map((pair) => ({
    ...pair,
    relations: pair.relations.filter(({ score = 1 }) => score >= minScore),
  })),
});

export const rawRelations: RawInput<RelationExample> = {
  title: 'F1, raw input',
  above,

  async measure(gold, _, predict, limit = Math.max(ENOUGH_PAIRS, countPairs(gold))) {
    const all = createRandom(0, 'raw').shuffled(byText(gold));
    let count = 0;
    for (let pairs = 0; count < all.length && pairs < limit; count++) pairs += proposePairs(all[count]).pairs.length;
    const sample = all.slice(0, count);
    const predicted = await predict(sample.map((example) => ({ ...example, pairs: [], raw: true })));
    const scoreAt = (minScore: number) =>
      scoreProposed(
        sample,
        predicted.map((result) => above(result, minScore)),
      );
    return { texts: count, of: all.length, scoreAt };
  },

  refusal(train) {
    const [related, all] = [countRelated(train), countPairs(train)];
    if (all - related >= FEWEST_NEGATIVES * related) return undefined;
    return (
      `This model needs to be given its pairs. Only ${all - related} of the ${all} pairs that it was trained on had no ` +
      'relation, so it would relate any two names. Give "pairs" with each input, or train it again with some pairs ' +
      'that have no relation, or on texts that also name other people or places.'
    );
  },

  threshold(scoreAt) {
    const scores = CUTS.map((cut) => scoreAt(cut).f1);
    return CUTS[scores.indexOf(Math.max(...scores))];
  },
};
