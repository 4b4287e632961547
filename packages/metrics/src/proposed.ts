import type { Pair, RelationExample } from '@ie-prompt/data';
import { checkLengths } from './alignment.js';
import { count, type Counts, noCounts, type Score, scoreOf } from './score.js';

const keyOf = (...names: string[]) => JSON.stringify(names.map((name) => name.trim().toLowerCase()));

const itemsOf = (pairs: Pair[]) =>
  pairs.flatMap(({ head, tail, relations }) => relations.map(({ type }) => keyOf(head, tail) + type));

/**
 * The F1 of relations whose pairs the model chose itself. A gold pair that it did not propose is a miss. Data often
 * states a relation in one direction only, so the reverse of a related pair counts neither way, unless it is stated.
 */
export function scoreProposed(gold: readonly RelationExample[], predicted: readonly RelationExample[]): Score & Counts {
  checkLengths(gold, predicted);
  const counts = noCounts();
  gold.forEach(({ pairs }, index) => {
    const unknown = new Set(pairs.flatMap(({ head, tail, relations }) => (relations[0] ? keyOf(tail, head) : [])));
    for (const { head, tail } of pairs) unknown.delete(keyOf(head, tail));
    const judged = predicted[index].pairs.filter(({ head, tail }) => !unknown.has(keyOf(head, tail)));
    count(counts, itemsOf(pairs), itemsOf(judged));
  });
  return { ...scoreOf(counts), ...counts };
}
