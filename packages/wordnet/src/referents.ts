/** Decides whom each name in a document stands for. */
import { type Mention, mentionsIn } from './names.js';
import { isGivenName, isRole } from '@ie-prompt/data/word-classes';

const keyOf = (name: string) => name.toLowerCase();

/** "My brother Tom" is news to the listeners, so he is not the Tom Baker whom they are talking to. */
function isIntroduced({ before }: Mention): boolean {
  const [, role] = /(?:\b(?:my|y?our|his|her|their)|['’]s)(?: [\w-]+){0,2}? (\w+) $/i.exec(before) ?? [];
  return role !== undefined && isRole(role) && !/\b(?:this is|meet)\b/i.test(before);
}

/** The full names that each word could be short for. */
function byWord(names: Iterable<string>): Map<string, string[]> {
  const owners = new Map<string, string[]>();
  for (const name of names)
    for (const word of new Set(keyOf(name).split(' '))) {
      if (!owners.has(word)) owners.set(word, []);
      owners.get(word)!.push(name);
    }
  return owners;
}

/**
 * For each text of a document, those whom it names, each always in the same spelling. "Ana" is the speaker "Ana Voss",
 * and "Kotick" is the "Bobby Kotick" of another sentence. A first name that several speakers share names nobody new.
 */
export function referentsIn(texts: readonly string[], speakers: readonly string[]): string[][] {
  const mentions = mentionsIn(texts);
  const spellings = new Map<string, string>();
  for (const name of [...speakers, ...mentions.flat().map(({ name }) => name)])
    if (!spellings.has(keyOf(name))) spellings.set(keyOf(name), name);
  const speaking = new Set(speakers.map(keyOf));
  const introduced = new Set(mentions.flat().flatMap((mention) => (isIntroduced(mention) ? keyOf(mention.name) : [])));
  const present = byWord(new Set(speakers));
  const absent = byWord(
    [...spellings.values()].filter((name) => /^\S+ \S+$/.test(name) && isGivenName(name.split(' ')[0])),
  );

  function referentOf({ name }: Mention): string[] {
    const key = keyOf(name);
    const own = [spellings.get(key)!];
    if (speaking.has(key)) return own;
    if (present.has(key)) return introduced.has(key) ? own : present.get(key)!.length === 1 ? present.get(key)! : [];
    return absent.get(key)?.length === 1 ? absent.get(key)! : own;
  }
  return mentions.map((all) => all.flatMap(referentOf));
}
