import type { Synset, WordNet } from './database.js';

const ancestorCache = new WeakMap<Synset, Map<Synset, number>>();

/** The synset and all above it, each with the fewest steps up to it. */
export function ancestorsOf(synset: Synset): Map<Synset, number> {
  let ancestors = ancestorCache.get(synset);
  if (ancestors) return ancestors;
  ancestors = new Map<Synset, number>().set(synset, 0);
  // A Map's iterator reaches entries that are added on the way, so this is a breadth-first search.
  for (const [{ parents }, steps] of ancestors) {
    for (const parent of parents) if (!ancestors.has(parent)) ancestors.set(parent, steps + 1);
  }
  ancestorCache.set(synset, ancestors);
  return ancestors;
}

/** The shortest path to an ancestor. Where a synset has several parents, it may climb higher and come back down. */
export function distance(synset: Synset, ancestor: Synset): number {
  const own = ancestorsOf(synset);
  let shortest = Infinity;
  for (const [top, down] of ancestorsOf(ancestor)) shortest = Math.min(shortest, (own.get(top) ?? Infinity) + down);
  return shortest;
}

/** 2D / (2D + d1 + d2), for a common ancestor at depth D that is `steps` = d1 + d2 from the two synsets. */
export const scoreAt = (depth: number, steps: number) => (2 * depth) / (2 * depth + steps);

/** The common ancestor with the greatest minimum depth, or none where the fake root stands in for it. */
function subsumerOf(wordnet: WordNet, a: Synset, b: Synset): Synset | undefined {
  const others = ancestorsOf(b);
  let deepest: Synset[] = [];
  for (const ancestor of ancestorsOf(a).keys()) {
    if (!others.has(ancestor) || ancestor.minDepth < (deepest[0]?.minDepth ?? 0)) continue;
    if (ancestor.minDepth === deepest[0]?.minDepth) deepest.push(ancestor);
    else deepest = [ancestor];
  }
  // NLTK breaks ties in favour of `a`, then by name. The fake root of verbs ties with real roots, and sorts first.
  if (deepest.includes(a)) return a;
  if (a.pos === 'v' && deepest[0]?.minDepth === 0) return undefined;
  return deepest.sort((x, y) => (wordnet.name(x) < wordnet.name(y) ? -1 : 1))[0];
}

const stepsToFakeRoot = (synset: Synset) => Math.max(...ancestorsOf(synset).values()) + 1;

/** Wu-Palmer similarity as NLTK computes it. It is not symmetric. */
export function wuPalmer(wordnet: WordNet, a: Synset, b: Synset): number {
  const subsumer = subsumerOf(wordnet, a, b);
  if (!subsumer) return scoreAt(1, stepsToFakeRoot(a) + stepsToFakeRoot(b));
  return scoreAt(subsumer.maxDepth + 1, distance(a, subsumer) + distance(b, subsumer));
}
