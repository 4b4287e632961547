import type { EventMention, Relation } from '@ie-prompt/data';

export type MistakeKind = 'missed' | 'spurious' | 'wrong boundary' | 'wrong type';

/** Each item that is only gold, or only predicted, is in exactly one mistake. */
export interface Mistake<Item> {
  kind: MistakeKind;
  gold?: Item;
  predicted?: Item;
}

/** When a gold item and a predicted one count as one mistake. Earlier rules come first. */
type Rule<Item> = [MistakeKind, (gold: Item, predicted: Item) => boolean];

function mistakesOf<Item>(gold: Item[], predicted: Item[], keyOf: (item: Item) => string, rules: Rule<Item>[]) {
  const [expected, found] = [gold, predicted].map((items) => new Map(items.map((item) => [keyOf(item), item])));
  const only = (own: Map<string, Item>, other: Map<string, Item>) =>
    new Set([...own].flatMap(([key, item]) => (other.has(key) ? [] : [item])));
  const [missed, spurious] = [only(expected, found), only(found, expected)];
  const mistakes: Mistake<Item>[] = [];
  for (const [kind, fits] of rules)
    for (const gold of missed) {
      const predicted = [...spurious].find((item) => fits(gold, item));
      if (!predicted) continue;
      mistakes.push({ kind, gold, predicted });
      missed.delete(gold);
      spurious.delete(predicted);
    }
  for (const gold of missed) mistakes.push({ kind: 'missed', gold });
  for (const predicted of spurious) mistakes.push({ kind: 'spurious', predicted });
  return mistakes;
}

const overlap = (a: EventMention, b: EventMention) => a.start < b.end && b.start < a.end;

/** The mistakes in one text. */
export const eventMistakes = (gold: EventMention[], predicted: EventMention[]) =>
  mistakesOf(gold, predicted, ({ start, end, type }) => `${start} ${end} ${type}`, [
    ['wrong type', (a, b) => a.start === b.start && a.end === b.end],
    ['wrong boundary', (a, b) => overlap(a, b) && a.type === b.type],
    ['wrong boundary', overlap],
  ]);

/** The mistakes for one pair. */
export const relationMistakes = (gold: Relation[], predicted: Relation[]) =>
  mistakesOf(gold, predicted, ({ type }) => type, [['wrong type', () => true]]);
