import { InputError } from './errors.js';
import { textOf, type Example } from './examples.js';
import { groupBy } from './group-by.js';
import { createRandom } from './random.js';

/** Without a document, copies of one text still belong together. */
const documentOf = (example: Example) =>
  example.document === undefined ? `text ${textOf(example)}` : `document ${example.document}`;

/** Moves whole documents to `dev` until it holds about `fraction` of the examples. Neither part is empty. */
export function splitByDocument<T extends Example>(
  examples: readonly T[],
  { fraction, seed }: { fraction: number; seed: number },
): { train: T[]; dev: T[] } {
  if (!(fraction > 0 && fraction < 1)) {
    throw new InputError(`The dev fraction is ${fraction}. Give a number between 0 and 1, such as 0.1.`);
  }
  const documents = groupBy(examples, documentOf);
  if (documents.size < 2) {
    throw new InputError(`A split needs two documents, and the data has ${documents.size}. Give a dev set with --dev.`);
  }
  const wanted = fraction * examples.length;
  const shuffled = createRandom(seed, 'split').shuffled([...documents.values()]);
  const chosen: T[][] = [];
  let size = 0;
  for (const document of shuffled) {
    const comesCloser = size + document.length / 2 <= wanted;
    if (!comesCloser || chosen.length === shuffled.length - 1) continue;
    chosen.push(document);
    size += document.length;
  }
  if (size === 0) chosen.push(shuffled.reduce((least, next) => (next.length < least.length ? next : least)));
  const dev = new Set(chosen.flat());
  return {
    train: examples.filter((example) => !dev.has(example)),
    dev: examples.filter((example) => dev.has(example)),
  };
}
