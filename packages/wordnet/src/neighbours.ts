import type { Pos, Synset, WordNet } from './database.js';
import { ancestorsOf, distance, scoreAt, wuPalmer } from './wu-palmer.js';

/** A concept that WordNet places near a word. */
export interface Neighbour {
  key: string;
  /** Wu-Palmer similarity, the best over the senses of both. */
  similarity: number;
  /** From 0 to 1: high where the two are very near, and by senses that are common for both. */
  affinity: number;
}

/** One sense of a concept, filed under one of its ancestors. */
interface Filed {
  key: string;
  sense: Synset;
  rank: number;
  steps: number;
}

/** Each step between two senses divides their affinity by this. */
const stepCost = 4;

/** True of most synsets: all ways to a root are equally long, so each step up can only lower a score. */
const hasOneDepth = ({ minDepth, maxDepth }: Synset) => minDepth === maxDepth;

/** Gives a function that finds the concepts whose similarity to a word is strictly above the threshold. */
export function neighbourFinder(
  wordnet: WordNet,
  keys: Iterable<string>,
  threshold: number,
): (lemma: string, pos: Pos) => Neighbour[] {
  /** Two senses can pass only by way of an ancestor that is near both, so most pairs need never be compared. */
  function nearAncestors(sense: Synset, visit: (ancestor: Synset, steps: number) => void) {
    const visitIfNear = (ancestor: Synset, steps: number) => {
      const near = scoreAt(ancestor.maxDepth + 1, steps) > threshold;
      if (near) visit(ancestor, steps);
      return near;
    };
    const climb = (ancestor: Synset, steps: number) => {
      if (visitIfNear(ancestor, steps)) for (const parent of ancestor.parents) climb(parent, steps + 1);
    };
    if (hasOneDepth(sense)) climb(sense, 0);
    else for (const ancestor of ancestorsOf(sense).keys()) visitIfNear(ancestor, distance(sense, ancestor));
  }

  const shelves = new Map<Synset, Filed[]>();
  function file(key: string, sense: Synset, rank: number) {
    nearAncestors(sense, (ancestor, steps) => {
      const shelf = shelves.get(ancestor) ?? [];
      shelf.push({ key, sense, rank, steps });
      shelves.set(ancestor, shelf);
    });
  }
  for (const key of keys) {
    for (const pos of ['n', 'v'] as const) {
      wordnet.senses(key.replaceAll(' ', '_'), pos).forEach((sense, rank) => file(key, sense, rank));
    }
  }

  function compare(sense: Synset, rank: number, found: Map<string, Neighbour>) {
    nearAncestors(sense, (ancestor, ownSteps) => {
      for (const concept of shelves.get(ancestor) ?? []) {
        const steps = ownSteps + concept.steps;
        const bound = scoreAt(ancestor.maxDepth + 1, steps);
        if (bound <= threshold) continue;
        const affinity = 1 / (stepCost ** steps * (rank + 1) * (concept.rank + 1));
        const best = found.get(concept.key) ?? { key: concept.key, similarity: 0, affinity: 0 };
        if (bound <= best.similarity && affinity <= best.affinity) continue;
        // Wu-Palmer may pass over this ancestor: for the fake root, or for another where depth is ambiguous.
        const certain = ancestor.minDepth > 0 && hasOneDepth(sense) && hasOneDepth(concept.sense);
        const similarity = certain ? bound : wuPalmer(wordnet, sense, concept.sense);
        if (similarity <= threshold) continue;
        best.similarity = Math.max(best.similarity, similarity);
        best.affinity = Math.max(best.affinity, affinity);
        found.set(concept.key, best);
      }
    });
  }

  return (lemma, pos) => {
    const found = new Map<string, Neighbour>();
    wordnet.senses(lemma, pos).forEach((sense, rank) => {
      // Nouns and verbs have separate hierarchies, which only derivations connect.
      for (const each of [sense, ...wordnet.derivations(sense, lemma)]) compare(each, rank, found);
    });
    return [...found.values()];
  };
}
