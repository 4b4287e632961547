import { type RelationExample, speakersOf, turnsOf } from '@ie-prompt/data';
import { namesIn } from '@ie-prompt/wordnet';

/** Every two names are two pairs, so there are at most 210. */
export const MAX_NAMES = 15;

/** The ordered pairs of a text's speakers and names. Of too many the commonest are kept, and `truncated` is set. */
export function proposePairs(example: RelationExample): RelationExample {
  const turns = turnsOf(example);
  const speakers = turns.flatMap(speakersOf);
  const keyOf = (name: string) => name.toLowerCase();
  // "Ana" in a turn means the speaker "Ana Voss", unless someone speaks under just that name.
  const aliases = new Map([
    ...speakers.flatMap((name) => name.split(' ').map((word) => [keyOf(word), name] as const)),
    ...speakers.map((name) => [keyOf(name), name] as const),
  ]);
  const counts = new Map<string, number>();
  const mentions = namesIn(turns.map(({ text }) => text)).map((name) => aliases.get(keyOf(name)) ?? name);
  for (const name of [...speakers, ...mentions]) counts.set(name, (counts.get(name) ?? 0) + 1);
  const commonest = new Set([...counts.keys()].sort((a, b) => counts.get(b)! - counts.get(a)!).slice(0, MAX_NAMES));
  const names = [...counts.keys()].filter((name) => commonest.has(name));
  const pairs = names.flatMap((head) => names.flatMap((tail) => (tail === head ? [] : { head, tail, relations: [] })));
  return { ...example, raw: undefined, pairs, truncated: counts.size > names.length || undefined };
}
