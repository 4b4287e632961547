import type { Pair, RelationExample } from '@ie-prompt/data';
import { checkAlignment } from './alignment.js';
import { TypeCounts, type Item } from './by-type.js';
import { dialogreScoreOf, type Score } from './score.js';

export interface RelationScores {
  relation: Score;
  /** The score of each type that is gold or predicted. */
  byType: Record<string, Score>;
}

const itemsOf = ({ relations }: Pair): Item[] => relations.map(({ type }) => ({ type, key: '' }));

export function addRelations(types: TypeCounts, gold: RelationExample, predicted: RelationExample): void {
  gold.pairs.forEach((pair, index) => types.add(itemsOf(pair), itemsOf(predicted.pairs[index])));
}

/** DialogRE's F1: micro-averaged over the relations of all pairs, so a right "no relation" earns nothing. */
export function scoreRelations(
  gold: readonly RelationExample[],
  predicted: readonly RelationExample[],
): RelationScores {
  checkAlignment(gold, predicted);
  const types = new TypeCounts();
  gold.forEach((example, index) => addRelations(types, example, predicted[index]));
  return { relation: dialogreScoreOf(types.total), byType: types.byType(dialogreScoreOf) };
}
