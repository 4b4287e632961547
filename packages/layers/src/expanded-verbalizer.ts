import type { Backbone } from '@ie-prompt/backbones';
import { relatedWords } from '@ie-prompt/wordnet';
import { checkSize } from './layer.js';
import { type LabelWords, type Verbalizer, verbalizer } from './verbalizer.js';

export interface ExpansionOptions {
  /** The most words that are added to a label. 8 by default. */
  limit?: number;
  trainable?: boolean;
}

/**
 * Each label's words, and then its nearest in WordNet. A word that several labels reach says nothing of any. One that
 * takes several tokens is rare, and the score of its parts at one mask is mostly noise.
 */
export async function expandWords<Label extends string>(
  { tokenizer }: Backbone,
  words: LabelWords<Label>,
  { limit = 8 }: ExpansionOptions = {},
): Promise<Record<Label, string[]>> {
  checkSize('The limit of added words', limit, 1000);
  const given = Object.values<string | readonly string[]>(words).map((list) => [list].flat());
  const related = await relatedWords(given);
  const reach = new Map<string, number>();
  for (const word of [...given, ...related].flat()) reach.set(word, (reach.get(word) ?? 0) + 1);
  const entries = Object.keys(words).map(async (label, i) => {
    const own = related[i].filter((word) => reach.get(word) === 1);
    const encoded = await tokenizer.encode(own.map((word) => ` ${word}`));
    const whole = own.filter((_, j) => encoded[j].ids.length === 1 && encoded[j].ids[0] !== tokenizer.special.unknown);
    return [label, [...given[i], ...whole.slice(0, limit)]];
  });
  return Object.fromEntries(await Promise.all(entries)) as Record<Label, string[]>;
}

/** A `verbalizer` over English words and their neighbours in WordNet. */
export function expandedVerbalizer<const Label extends string>(
  words: LabelWords<Label>,
  options: ExpansionOptions = {},
): Verbalizer<Label> {
  return {
    kind: 'expanded verbalizer',
    options: { words, ...options },
    labels: Object.keys(words) as Label[],
    build: async (context) => verbalizer(await expandWords(context.backbone, words, options), options).build(context),
  };
}
