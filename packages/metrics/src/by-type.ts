import { count, noCounts, type Counts, type Score } from './score.js';

/** Something to be found, such as a trigger or a relation: its type, and what tells it from others of that type. */
export interface Item {
  type: string;
  key: string;
}

/** Counts matches of type and key, in all and for each type. */
export class TypeCounts {
  readonly total = noCounts();
  readonly #types = new Map<string, Counts>();

  add(gold: Item[], predicted: Item[]): void {
    for (const type of new Set([...gold, ...predicted].map((item) => item.type))) {
      const keys = (items: Item[]) => items.filter((item) => item.type === type).map((item) => item.key);
      const counts = this.#types.get(type) ?? noCounts();
      this.#types.set(type, counts);
      for (const each of [counts, this.total]) count(each, keys(gold), keys(predicted));
    }
  }

  /** In order of name. */
  each(): [type: string, counts: Counts][] {
    return [...this.#types].sort(([a], [b]) => (a < b ? -1 : 1));
  }

  /** `Object.fromEntries` makes even `__proto__` an ordinary key. */
  byType(score: (counts: Counts) => Score): Record<string, Score> {
    return Object.fromEntries(this.each().map(([type, counts]) => [type, score(counts)]));
  }
}
