import type { EventExample } from '@ie-prompt/data';
import { deriveDictionary, type DeriveOptions } from './derive.js';

/** A listed word stays a concept when a training sentence's own labels are left out, so a rare trigger would leak. */
const leastTriggers = 3;
const mostPerType = 10;

/** A short list of concept words for each type, for a person to edit. A type that `base` has keeps its list. */
export async function draftConcepts(
  examples: readonly EventExample[],
  { base = {}, ...options }: Omit<DeriveOptions, 'base'> & { base?: Record<string, string[]> } = {},
): Promise<Record<string, string[]>> {
  const lists = Object.entries(await deriveDictionary(examples, { ...options, base })).map(
    ([type, entries]): [string, string[]] => {
      const listed = entries.filter((entry) => typeof entry === 'string');
      const reliable = entries
        .filter((entry) => typeof entry !== 'string')
        .filter(({ triggers, occurrences }) => triggers >= leastTriggers && 2 * triggers >= occurrences)
        .sort((a, b) => b.triggers - a.triggers)
        .slice(0, mostPerType);
      const words = Object.hasOwn(base, type) ? base[type] : [...listed, ...reliable.map(({ word }) => word)];
      return [type, [...new Set(words)]];
    },
  );
  return Object.fromEntries(lists);
}
