import { type Pos, type Synset, WordNet } from './database.js';
import { loadLemmatizer } from './lemmas.js';

/** Rarer senses lead away from what a word is likely to mean. */
const SENSES = 2;

/** A line has the number of its words in hexadecimal, and then each word with a digit. */
function wordsOf({ line }: Synset): string[] {
  const [, , , count, ...rest] = line.split(' ');
  return rest.slice(0, 2 * parseInt(count, 16)).filter((_, i) => i % 2 === 0);
}

/**
 * For each list of English words, others that mean much the same, nearest first: synonyms, then the nouns or verbs
 * of the same root, then narrower terms. Names and phrases are left out.
 */
export async function relatedWords(lists: readonly (readonly string[])[]): Promise<string[][]> {
  const wordnet = await WordNet.load();
  const lemmatize = loadLemmatizer(wordnet);
  const narrower = ({ line, pos }: Synset) =>
    [...line.matchAll(/ ~ (\d{8})/g)].map(([, offset]) => wordnet.synset(pos, Number(offset)));
  const sensesOf = (word: string, pos: Pos) => {
    const lemma = lemmatize(word.trim().toLowerCase().replaceAll(' ', '_'), pos).at(0);
    if (!lemma) return [];
    const senses = wordnet.senses(lemma, pos).slice(0, SENSES);
    return senses.map((sense, rank) => ({
      rank,
      rings: [[sense], wordnet.derivations(sense, lemma), narrower(sense)],
    }));
  };
  return lists.map((words) => {
    const senses = words.flatMap((word) => [...sensesOf(word, 'n'), ...sensesOf(word, 'v')]);
    senses.sort((a, b) => a.rank - b.rank);
    const found = [0, 1, 2].flatMap((ring) => senses.flatMap(({ rings }) => rings[ring])).flatMap(wordsOf);
    return [...new Set(found)].filter((word) => /^[a-z]+$/.test(word) && !words.includes(word));
  });
}
