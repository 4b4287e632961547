import type { EventExample } from '@ie-prompt/data';
import { checkAlignment } from './alignment.js';
import { TypeCounts, type Item } from './by-type.js';
import { count, noCounts, scoreOf, type Score } from './score.js';

export interface EventScores {
  /** Trig-I: the span is right. */
  identification: Score;
  /** Trig-C: the span and the type are right. */
  classification: Score;
  /** Trig-C of each type that is gold or predicted. */
  byType: Record<string, Score>;
}

const itemsOf = ({ events }: EventExample): Item[] =>
  events.map(({ type, start, end }) => ({ type, key: `${start}-${end}` }));

const spanOf = (item: Item) => item.key;

/** Micro-averaged scores over sets of spans, which must match exactly. */
export function scoreEvents(gold: readonly EventExample[], predicted: readonly EventExample[]): EventScores {
  checkAlignment(gold, predicted);
  const spans = noCounts();
  const types = new TypeCounts();
  gold.forEach((example, index) => {
    const [expected, found] = [itemsOf(example), itemsOf(predicted[index])];
    count(spans, expected.map(spanOf), found.map(spanOf));
    types.add(expected, found);
  });
  return { identification: scoreOf(spans), classification: scoreOf(types.total), byType: types.byType(scoreOf) };
}
