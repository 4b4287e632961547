import { isEnglishWord, loadTagger } from './tagger.js';

/** An apostrophe is part of "O'Neill", and starts a word of its own in "Ana's". */
const wordPattern = /\p{L}[\p{L}\p{M}]{0,63}(?:['’-]\p{Lu}[\p{L}\p{M}]{1,63})?|['’]\p{Ll}+|\S/gu;
const title = /^(Mrs?|Ms|Mx|Dr|Prof|St|Mt)$/;
const sentenceEnd = /^[.!?…:"“”‘([—–-]$/;
/** Capitalised, and yet no person, place or organization. */
const noName = /^(God|OK|(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?|([aeou]+h*m*|[hm]+|w*h*oa+h*|no+|o+k))$/i;
const functionTags = new Set(['PRON', 'DET', 'INTJ', 'ADP', 'CCONJ', 'SCONJ']);

interface Capitalised {
  word: string;
  start: number;
  end: number;
  opensSentence: boolean;
}

function capitalisedIn(text: string): Capitalised[] {
  const matches = [...text.matchAll(wordPattern)];
  const words = matches.map(([word]) => word);
  const tags = loadTagger()(words.map((word) => word.toLowerCase()));
  return matches.flatMap(({ 0: word, index: start }, i) => {
    const shouted = word === word.toUpperCase() && isEnglishWord(word.toLowerCase()) && tags[i] !== 'PROPN';
    if (!/^\p{Lu}./u.test(word) || shouted || noName.test(word) || functionTags.has(tags[i])) return [];
    const opensSentence = i === 0 || (sentenceEnd.test(words[i - 1]) && !title.test(words[i - 2] ?? ''));
    return { word, start, end: start + word.length, opensSentence };
  });
}

/**
 * Each mention of a name in the texts of one document: a run of capitalised words. At the start of a sentence a capital
 * says nothing, so there an English word counts only if the document also capitalises it elsewhere.
 */
export function namesIn(texts: readonly string[]): string[] {
  const found = texts.map(capitalisedIn);
  const certain = new Set(found.flat().flatMap(({ word, opensSentence }) => (opensSentence ? [] : word)));
  const isName = ({ word }: Capitalised) => certain.has(word) || title.test(word) || !isEnglishWord(word.toLowerCase());
  return texts.flatMap((text, i) => {
    const runs: Capitalised[] = [];
    for (const next of found[i].filter(isName)) {
      const last = runs.at(-1);
      const gap = last && text.slice(last.end, next.start);
      if (gap === ' ' || (gap === '. ' && title.test(last!.word)))
        Object.assign(last!, { word: next.word, end: next.end });
      else runs.push({ ...next });
    }
    return runs.map(({ start, end }) => text.slice(start, end)).filter((name) => !title.test(name));
  });
}
