import { cached } from './cache.js';
import { Counts } from './counts.js';
import type { ConceptDictionary } from './dictionary.js';
import type { Language, Term } from './language.js';
import { neighbourFinder, type Neighbour } from './neighbours.js';

/** The paper's best value. */
export const defaultThreshold = 0.8;

/** The prior that a word is a trigger of a type for which it is listed. */
const listedPrior = 0.3;

/** The prior that a word's neighbours give it, which rises from 0 towards a half. */
const neighbourPrior = (weight: number) => weight / (2 * weight + 1);

/** A type that a word may trigger. */
export interface Guess {
  type: string;
  /** From 0 to 1: a rough chance that the word is a trigger of the type. Hints are ranked by it. */
  score: number;
  /** Wu-Palmer similarity to the type's nearest concept; 1 for a concept itself. */
  similarity: number;
}

const nameOf = ({ pos, key }: Term) => `${pos} ${key}`;

/** Judges which types a word may trigger. */
export class Ranker {
  readonly #counts = new Counts();
  /** The types of each concept, and whether it is listed for the type as a plain word. */
  readonly #concepts = new Map<string, Map<string, boolean>>();
  readonly #trained = new Set<string>();
  readonly #neighbours: (term: Term) => Neighbour[];
  readonly #inNewText = cached((term: Term) => this.#guesses(term, new Counts()), nameOf);

  constructor(dictionary: ConceptDictionary, language: Language, threshold: number) {
    for (const [type, entries] of Object.entries(dictionary)) {
      for (const entry of entries) {
        const listed = typeof entry === 'string';
        const key = language.keysOf(listed ? entry : entry.word).join(' ');
        if (!listed) {
          this.#counts.occurrences.set(key, entry.occurrences);
          if (entry.triggers === 0) continue;
          this.#counts.addTriggers(key, type, entry.triggers);
          this.#trained.add(type);
        }
        const types = this.#concepts.get(key) ?? new Map<string, boolean>();
        this.#concepts.set(key, types.set(type, listed || types.get(type) === true));
      }
    }
    const find = language.wordnet && neighbourFinder(language.wordnet, this.keys, threshold);
    this.#neighbours = cached(({ lemma, pos }: Term) => (pos && find ? find(lemma, pos) : []), nameOf);
  }

  get keys(): Iterable<string> {
    return this.#concepts.keys();
  }

  /** Best first. `own` holds counts to leave out: those of the sentence in hand. */
  guesses(term: Term, own?: Counts): Guess[] {
    return own ? this.#guesses(term, own) : this.#inNewText(term);
  }

  #guesses(term: Term, own: Counts): Guess[] {
    const support = new Map<string, { similarity: number; weight: number }>();
    for (const type of this.#typesOf(term.key, own)) support.set(type, { similarity: 1, weight: 0 });
    for (const { key, similarity, affinity } of this.#neighbours(term)) {
      if (key === term.key) continue;
      for (const type of this.#typesOf(key, own)) {
        const sum = support.get(type) ?? { similarity, weight: 0 };
        sum.similarity = Math.max(sum.similarity, similarity);
        sum.weight += affinity * this.#chance(key, type, 0, own);
        support.set(type, sum);
      }
    }
    return [...support]
      .map(([type, { similarity, weight }]) => {
        return { type, similarity, score: this.#chance(term.key, type, neighbourPrior(weight), own) };
      })
      .sort((a, b) => b.score - a.score);
  }

  #triggers(key: string, type: string, own: Counts): number {
    return Math.max(0, this.#counts.triggersOf(key, type) - own.triggersOf(key, type));
  }

  /** The types of which a word is a concept. One that only the sentence in hand supplied does not count. */
  #typesOf(key: string, own: Counts): string[] {
    const types: string[] = [];
    this.#concepts.get(key)?.forEach((listed, type) => {
      if (listed || this.#triggers(key, type, own) > 0) types.push(type);
    });
    return types;
  }

  /** The share of the word's occurrences that were triggers of the type, with a prior that counts as one more. */
  #chance(key: string, type: string, prior: number, own: Counts): number {
    if (this.#concepts.get(key)?.get(type)) prior += listedPrior;
    // That a word never triggered a type means nothing if the training set has no event of that type.
    if (!this.#trained.has(type)) return prior;
    const triggers = this.#triggers(key, type, own);
    const occurrences = Math.max(triggers, this.#counts.occurrencesOf(key) - own.occurrencesOf(key));
    return (triggers + prior) / (occurrences + 1);
  }
}
