import type { EventExample } from '@ie-prompt/data';
import { checkAlignment } from './alignment.js';
import { TypeCounts, type Item } from './by-type.js';
import { count, type Counts, noCounts, scoreOf, type Score } from './score.js';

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

/** Adds one example to the counts of Trig-I and of Trig-C. */
export function addEvents(
  { spans, types }: { spans: Counts; types: TypeCounts },
  gold: EventExample,
  predicted: EventExample,
) {
  const [expected, found] = [itemsOf(gold), itemsOf(predicted)];
  count(spans, expected.map(spanOf), found.map(spanOf));
  types.add(expected, found);
}

/** Micro-averaged scores over sets of spans, which must match exactly. */
export function scoreEvents(gold: readonly EventExample[], predicted: readonly EventExample[]): EventScores {
  checkAlignment(gold, predicted);
  const [spans, types] = [noCounts(), new TypeCounts()];
  gold.forEach((example, index) => addEvents({ spans, types }, example, predicted[index]));
  return { identification: scoreOf(spans), classification: scoreOf(types.total), byType: types.byType(scoreOf) };
}
