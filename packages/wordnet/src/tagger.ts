import { createRequire } from 'node:module';
import type winkNLP from 'wink-nlp';
import type { Model, PartOfSpeech } from 'wink-nlp';

/** Gives the part of speech of each word of a text. The words are in lower case. */
export type Tagger = (words: string[]) => PartOfSpeech[];

interface CoreModel {
  features: { lexeme: { hash: Record<string, number> } };
}

function loadWink() {
  const require = createRequire(import.meta.url);
  const model = require('wink-eng-lite-web-model') as Omit<Model, 'core'> & { core(): CoreModel };
  const core = model.core();
  const nlp = (require('wink-nlp') as typeof winkNLP)({ ...model, core: () => core }, ['pos']);
  return { nlp, lexicon: core.features.lexeme.hash };
}

/** There is one, because wink-nlp throws at its 21st instance in a process. */
let wink: ReturnType<typeof loadWink> | undefined;

/** Whether the tagger's lexicon has this word in lower case. It has few names. */
export const isEnglishWord = (word: string) => word in (wink ??= loadWink()).lexicon;

export function loadTagger(): Tagger {
  const { nlp, lexicon } = (wink ??= loadWink());
  return (words) => {
    // wink-nlp keeps each new word for ever, so it is shown a plain noun in place of any that it does not know.
    const tokens = nlp.readDoc(words.map((word) => ` ${word in lexicon ? word : 'thing'}`).join('')).tokens();
    /* eslint-disable @typescript-eslint/unbound-method -- wink-nlp takes these as names of properties. */
    const spaces = tokens.out(nlp.its.precedingSpaces);
    const tags = tokens.out(nlp.its.pos) as PartOfSpeech[];
    /* eslint-enable */
    // A contraction becomes several tokens, and takes the tag of the first.
    return tags.filter((_, index) => spaces[index] !== '');
  };
}
