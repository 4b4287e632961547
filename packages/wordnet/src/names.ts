/** Finds the names in English text. */
import { isEnglishWord, loadTagger } from './tagger.js';
import * as classes from '@ie-prompt/data/word-classes';

export interface Mention {
  name: string;
  /** The words before it. */
  before: string;
}

interface Word {
  text: string;
  start: number;
  end: number;
  tag: string;
  opensSentence: boolean;
}

const part = String.raw`[\p{L}\p{M}\p{N}]{1,64}`;
const address = String.raw`https?://\S+|[\w.+-]{1,64}@[\w.-]+`;
/** "U.S.", "AT&T", "O'Neill", "Jean-Luc" and "Isn't" are one word each. The end of "Ana's" is a word of its own. */
const wordPattern = new RegExp(
  String.raw`${address}|(?:\p{Lu}\.){2,6}|${part}(?:['’]t\b|(?:['’&-](?=\p{Lu})${part}){0,3})|['’]\p{Ll}+|\S`,
  'gu',
);
const title = /^(Mrs?|Ms|Mx|Dr|Prof|St|Mt)$/;
const initial = /^\p{Lu}$/u;
/** "Ana", and also "eBay", "al-Rashid" and "3M". */
const capitalised = /^(?!.*@)(?:\p{Lu}.|(?:\p{Ll}|[ae]l-)\p{Lu}\p{Ll}|\d[B-JL-Z]$)/u;
/** Small words that stand within a name. */
const particles = /^(?:&|(?:van|von|de)(?: (?:der|den|la))?|del|della|des|da|dos|di|du|bin|ibn|upon)$/;
/** Capitalised, and yet no person, place or organization. */
const noName = /^(God|OK|Christmas|Thanksgiving|Easter|Halloween|Cause|(Wann|Gonn|Gott|Gotch)a|.*n['’]t)$/i;
/** "Aww", "Sooo", and stammers such as "I-I" and "Y-Yeah". */
const noise = /^(?:[aeou]+h*m*|[hm]+|w*h*oa+h*|no+|o+k|wha?|[aeo]w+|shh|.*([a-hj-z])\1\1.*|(\p{L})-\2.*)$/iu;
const functionTags = new Set(['PRON', 'DET', 'INTJ', 'ADP', 'CCONJ', 'SCONJ']);
const greeting =
  /^(Thanks|Morning|Evening|Afternoon|Night|Goodnight|Dear|Sorry|Poor|Happy|Congrats|Congratulations|Cheers)$/;

/** Given names that open questions and wishes far more often. */
const modal = /^(Will|May|Hope)$/;
/** What follows a bare noun that is a name: "Apple hired me", "Pickle is my cat". */
const deed =
  /^ (?:lives|lived|works (?:at|for|in|with)|married|hired|fired|employs|founded|owns|bought|acquired|loves|adores|hates)\b/;
const possession = /^ (?:is|was) (?:my|y?our|his|her|their)((?: \p{Ll}+){1,2})/u;
const bearsName = (word: string) =>
  classes.isRole(word) || classes.isInstitution(word) || /^(cat|dog|pet|puppy|kitten|horse|parrot)$/.test(word);
const asksForName = /\b(?:names?|call(?:ed)?)\b[^.!?]*\?\s*$/;

function wordsOf(text: string): Word[] {
  const matches = [...text.matchAll(wordPattern)];
  const tags = loadTagger()(matches.map(([word]) => word.toLowerCase()));
  return matches.map(({ 0: word, index: start }, i) => {
    const before = i === 0 ? '' : text.slice(matches[i - 1].index, start);
    const short = before.startsWith('.') ? (matches[i - 2]?.[0] ?? '') : '';
    const abbreviated = title.test(short) || (initial.test(short) && /NOUN|PROPN/.test(tags[i]));
    const opensSentence = i === 0 || (/^[.!?…:"“”‘([—–*•>-]|\n/u.test(before) && !abbreviated);
    return { text: word, start, end: start + word.length, tag: tags[i], opensSentence };
  });
}

const isCommon = ({ text }: Word) =>
  !/\p{Ll}\p{Lu}|&/u.test(text) && (isEnglishWord(text.toLowerCase()) || classes.isListed(text));
const isVerb = (word?: Word) => word?.tag === 'VERB' || word?.tag === 'AUX';
const isNoun = ({ tag }: Word) => tag === 'NOUN' || tag === 'PROPN';

/** Whether a word is written as a name would be, and is not known to be something else. */
function looksLikeName(words: Word[], i: number): boolean {
  const { text, tag } = words[i];
  const [before, after] = [words[i - 1]?.text ?? '', words[i + 1]?.text ?? ''];
  // Whatever "the US" and "the EU" spell, they are initials.
  if (/^[Tt]he$/.test(before) && /^\p{Lu}{2,4}$/u.test(text) && after !== 'of') return true;
  if (!capitalised.test(text) || noName.test(text) || noise.test(text) || greeting.test(text) || functionTags.has(tag))
    return false;
  const isShouted = /^\p{Lu}+$/u.test(text) && isEnglishWord(text.toLowerCase()) && tag !== 'PROPN';
  if (isShouted && !classes.isProper(text)) return false;
  if (classes.isRole(text) && after === 'of') return false;
  if (classes.isMonth(text))
    return (
      classes.isGivenName(text) &&
      !/^(in|on|by|of|until|since|last|next|this|\d.*)$/i.test(before) &&
      !/^\d/.test(after)
    );
  return classes.isGivenName(text) || !(classes.isTime(text) || classes.isExclamation(text));
}

/** For a common word at the start of a sentence, where its capital says nothing: whether it is used as a name. */
function isUsedAsName(text: string, words: Word[], i: number, previous: string): boolean {
  const [word, next] = [words[i], words.at(i + 1)];
  const rest = text.slice(word.end, word.end + 40);
  const isAcronym = /^\p{Lu}+$/u.test(word.text) && classes.isProper(word.text);
  if (classes.isPlainName(word.text) || title.test(word.text) || isAcronym) return true;
  if (next && looksLikeName(words, i + 1)) {
    // "Will Ana come?" and "Call Ida" are not "Will Smith came" and "Wells Fargo called".
    if (modal.test(word.text)) return !classes.isPlainName(next.text) && !/^[^.!]*\?/.test(rest);
    if (classes.isGivenName(word.text) || classes.isInstitution(word.text) || classes.isProper(word.text)) return true;
    const isSubject = isVerb(words.slice(i + 2, i + 6).find(({ text }) => !capitalised.test(text)));
    const describes = isNoun(word) || word.tag === 'ADJ' || word.text.endsWith('ed');
    return (
      describes &&
      (classes.isInstitution(next.text) || (isSubject && !/^(Guess|Think|Bet|Wish|Looks|Seems)$/.test(word.text)))
    );
  }
  if (classes.isInstitution(word.text) && /^ (?:of|for)(?: the)? \p{Lu}| & \p{Lu}/u.test(rest)) return true;
  // "Mark is here" and "Mark, come here" are not "Mark the date".
  if (classes.isGivenName(word.text)) {
    if (!next || /^(?:\p{P}|and$|is$|was$)/u.test(next.text)) return true;
    const isInflected = /^\p{Ll}+(?:s|ed)$/u.test(next.text);
    return modal.test(word.text) ? (isInflected && isVerb(next)) || deed.test(rest) : isInflected || isVerb(next);
  }
  if (!isNoun(word) || classes.isRole(word.text)) return false;
  if (deed.test(rest) || possession.exec(rest)?.[1].split(' ').some(bearsName)) return true;
  return i === 0 && /^[.!]?$/.test(rest) && asksForName.test(previous.slice(-80));
}

/** Whether the words between two parts make one name of them. */
function joins(run: Word[], gap: string, next: Word): boolean {
  const last = run[run.length - 1].text;
  const between = gap.trim();
  if (gap.includes('\n')) return between === '';
  // "St. Mary's Hospital" is one name. "Ana's Honda" is two.
  if (/^['’]s$/.test(between)) return classes.isInstitution(next.text);
  if (between === '.') return title.test(last) || initial.test(last);
  if (/^(?:[Oo]f|for)(?: [Tt]he| [Oo]ur)?$/.test(between)) {
    // "Bank of America" is one name. "Ana Voss of Acme" is two.
    if (classes.isInstitution(last)) return run.length === 1 || !classes.isGivenName(run[0].text);
    const isSomeone = run.some(({ text }) => classes.isGivenName(text) || /^\p{Lu}+$/u.test(text));
    return !between.startsWith('for') && !isSomeone && run.every(isCommon);
  }
  // "Ana & Ben" are two, unlike "Johnson & Johnson".
  if (between === '&') return !classes.isPlainName(last);
  return between === '' || particles.test(between);
}

/** "At Macy's" has no noun after it for Macy to own. */
function isShop(words: Word[], i: number): boolean {
  const [before, ending, next] = [words[i - 1]?.text ?? '', words[i + 1]?.text ?? '', words.at(i + 2)];
  const isFirm = !classes.isGivenName(words[i].text) || /^(work|job|shop)/.test(words[i - 2]?.text ?? '');
  const ownsNothing = !next || /^(PUNCT|ADP|CCONJ|SCONJ|ADV|PRON|DET)$/.test(next.tag);
  return /^(at|to|from|for|of|in)$/i.test(before) && /^['’]s$/.test(ending) && ownsNothing && isFirm;
}

/** A name alone, and not a title, an initial or an adjective such as "Italian". */
const isWhole = (run: Word[]) =>
  run.some(({ text }) => !title.test(text) && !initial.test(text)) &&
  !(run.length === 1 && classes.isNationality(run[0].text));

/**
 * The mentions of names in each text of one document. A name is a run of capitalised words, or a well-known name in a
 * text that was typed without capitals.
 */
export function mentionsIn(texts: readonly string[]): Mention[][] {
  const read = texts.map(wordsOf);
  const certain = new Set(
    read.flatMap((words) =>
      words.flatMap((word, i) => (!word.opensSentence && looksLikeName(words, i) ? word.text : [])),
    ),
  );
  return read.map((words, t) => {
    const text = texts[t];
    const uncased = !/\p{Lu}\p{Ll}/u.test(text);
    const isName = (word: Word, i: number) => {
      if (initial.test(word.text)) return /^\. ?\p{Lu}/u.test(text.slice(word.end, word.end + 3)) && word.text !== 'I';
      if (!looksLikeName(words, i))
        return uncased && isNoun(word) && classes.isPlainName(word.text) && !/^(turkey|china|jersey)$/.test(word.text);
      if (!word.opensSentence || !isCommon(word)) return true;
      return (
        (certain.has(word.text) && !(modal.test(word.text) && words[i + 1]?.tag === 'PRON')) ||
        isUsedAsName(text, words, i, texts[t - 1] ?? '')
      );
    };
    const runs: Word[][] = [];
    for (const [i, word] of words.entries()) {
      if (!isName(word, i)) continue;
      if (isShop(words, i)) word.end = words[i + 1].end;
      const run = runs.at(-1);
      if (run && joins(run, text.slice(run[run.length - 1].end, word.start), word)) run.push(word);
      else runs.push([word]);
    }
    return runs.filter(isWhole).map((run) => ({
      name: text.slice(run[0].start, run[run.length - 1].end).replace(/\s+/g, ' '),
      before: text.slice(Math.max(0, run[0].start - 40), run[0].start),
    }));
  });
}

/** Each mention of a name in the texts of one document, as it is written. */
export const namesIn = (texts: readonly string[]) => mentionsIn(texts).flatMap((all) => all.map(({ name }) => name));
