import { InputError } from '@ie-prompt/data/errors';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';

export type Split = 'train' | 'dev' | 'test';

/** A file or a folder. Beside LitBank's folders stand their lists, `train.ids`. */
const NAMES: Record<Split, RegExp> = {
  train: /^train(\.(?!ids$).+)?$/i,
  dev: /^(dev|val|valid|validation)(\.(?!ids$).+)?$/i,
  test: /^test(\.(?!ids$).+)?$/i,
};

/** Where a split is: as its own flag says, or else by its name in the folder `data`. */
export async function pathOf(split: Split, flags: Partial<Record<Split | 'data', string>>): Promise<string> {
  const { data, [split]: given } = flags;
  if (given !== undefined) return given;
  if (data === undefined) throw new InputError('Give --data, a folder that holds train, dev and test.');
  const found = (await readdir(data)).filter((name) => NAMES[split].test(name));
  if (found.length === 1) return join(data, found[0]);
  const fault = found.length === 0 ? `nothing named ${split}` : found.sort().join(' and ');
  throw new InputError(`${data} holds ${fault}. Name the ${split} data with --${split}.`);
}
