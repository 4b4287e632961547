import type { EventExample } from '@ie-prompt/data';
import { Counts } from './counts.js';
import { checkDictionary, type ConceptDictionary } from './dictionary.js';
import { loadLanguage, type LanguageOption, type Token } from './language.js';
import { defaultThreshold, Ranker } from './ranking.js';
import { aceConcepts, tacConcepts } from './shipped-concepts.js';
import { termFinder, triggersOf } from './terms.js';

export interface DeriveOptions extends LanguageOption {
  /** The schema. By default, the types of the examples and of `base`. Triggers of other types stay out. */
  types?: readonly string[];
  /** Concepts of your own, which are kept beside the derived ones. */
  base?: ConceptDictionary;
}

/** Well under the extractor's `minScore`, which a user may lower. */
const worthRecording = 0.01;

/** Words that say nothing of the event when they stand in a type's name. */
const filler = new Set('a an and as at be by event for from in not of on or the to with'.split(' '));

/** `Cause_change` and `Life:CauseChange` give "cause" and "change". A family such as `Life` is too wide to help. */
function nameWords(type: string): string[] {
  const name = type.split(/[:.]/).at(-1) ?? '';
  const words = name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').match(/[\p{L}\p{M}]{2,}/gu) ?? [];
  return words.map((word) => word.toLowerCase()).filter((word) => !filler.has(word));
}

const spelling = (type: string) => type.toLowerCase().replace(/[\s\p{P}]/gu, '');

/** A dictionary's concepts for a type, however it spells the type. Its counts are another training set's. */
function conceptsIn(dictionary: ConceptDictionary, type: string): string[] {
  return Object.entries(dictionary)
    .flatMap(([name, entries]) => (spelling(name) === spelling(type) ? entries : []))
    .flatMap((entry) => (typeof entry === 'string' ? entry : entry.triggers > 0 ? entry.word : []));
}

function listedConcepts(type: string, base: ConceptDictionary): string[] {
  const shipped = [...conceptsIn(aceConcepts, type), ...conceptsIn(tacConcepts, type)];
  return [...new Set([...conceptsIn(base, type), ...(shipped.length > 0 ? shipped : nameWords(type))])];
}

function schemaOf(examples: readonly EventExample[], base: ConceptDictionary): string[] {
  const labelled = new Set(examples.flatMap(({ events }) => events.map(({ type }) => type)));
  const spellings = new Set([...labelled].map(spelling));
  return [...labelled, ...Object.keys(base).filter((type) => !spellings.has(spelling(type)))].sort();
}

/**
 * Gives a function that says whether something in a text is yet to be counted. Copies of a sentence count as one,
 * whatever their case and punctuation, or leaving one out would leave its labels in.
 */
function counterOfCopies(): (text: string) => (item: string) => boolean {
  const counted = new Map<string, Map<string, number>>();
  return (text) => {
    const words = text
      .toLowerCase()
      .replace(/[\s\p{P}]+/gu, ' ')
      .trim();
    const most = counted.get(words) ?? new Map<string, number>();
    counted.set(words, most);
    const own = new Map<string, number>();
    return (item) => {
      const times = (own.get(item) ?? 0) + 1;
      own.set(item, times);
      if (times <= (most.get(item) ?? 0)) return false;
      most.set(item, times);
      return true;
    };
  };
}

/** A dictionary for any schema, from its type names and training triggers. ACE and TAC types get the shipped words. */
export async function deriveDictionary(
  examples: readonly EventExample[],
  options: DeriveOptions = {},
): Promise<ConceptDictionary> {
  const { base = {} } = options;
  checkDictionary(base);
  const types = options.types ?? schemaOf(examples, base);
  const language = await loadLanguage(options);
  const listed = types.map((type): [string, string[]] => [type, listedConcepts(type, base)]);
  const entries = new Map<string, ConceptDictionary[string]>(listed.map(([type, words]) => [type, [...words]]));

  const counts = new Counts();
  const words = new Map<string, string>();
  const [triggersIn, termsIn] = [counterOfCopies(), counterOfCopies()];
  for (const { text, events } of examples) {
    const isNew = triggersIn(text);
    for (const { term, type } of triggersOf(language.read(text), events)) {
      if (!entries.has(type) || !isNew(`${type}\n${term.key}`)) continue;
      counts.addTriggers(term.key, type);
      words.set(term.key, term.lemma);
    }
  }
  const listedKeys = listed.flatMap(([, concepts]) => concepts.map((concept) => language.keysOf(concept).join(' ')));
  const findTerms = termFinder([...words.keys(), ...listedKeys]);
  const others = new Map<string, Token>();
  for (const { text } of examples) {
    const isNew = termsIn(text);
    for (const term of findTerms(language.read(text))) {
      if (isNew(term.key)) counts.addOccurrence(term.key);
      if (!words.has(term.key) && !others.get(term.key)?.pos) others.set(term.key, term);
    }
  }

  const add = (type: string, key: string, word: string) =>
    entries.get(type)?.push({ word, triggers: counts.triggersOf(key, type), occurrences: counts.occurrencesOf(key) });
  for (const [key, word] of words) for (const type of counts.triggers.get(key)?.keys() ?? []) add(type, key, word);

  // Words that were never triggers, but would be hinted, are recorded so that their counts speak against them.
  const ranker = new Ranker(Object.fromEntries(entries), language, defaultThreshold);
  for (const term of others.values()) {
    const best = ranker.guesses(term).at(0);
    if (best && best.score >= worthRecording) add(best.type, term.key, term.lemma);
  }
  return Object.fromEntries(entries);
}
