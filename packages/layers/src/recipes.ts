import { InputError } from '@ie-prompt/data/errors';
import type { Recipe } from './layer.js';
import { mlp } from './mlp.js';
import { type LabelWords, verbalizer } from './verbalizer.js';

const builtIn = new Map<string, (options: never) => Recipe<unknown>>([
  ['mlp', mlp],
  ['verbalizer', (options: { words: LabelWords<string>; trainable: boolean }) => verbalizer(options.words, options)],
]);

/** A built-in recipe, from what a bundle stores of it. */
export function reviveRecipe({ kind, options }: Omit<Recipe, 'build'>): Recipe<unknown> {
  const make = builtIn.get(kind);
  if (make) return make(options as never);
  throw new InputError(`The model has a layer "${kind}" that is not built in. Load it together with its definition.`);
}
