import { InputError, namesOfSplit, type Split } from '@ie-prompt/data';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';

export type { Split };

/** Where a split is: as its own flag says, or else by its name in the folder `data`. */
export async function pathOf(split: Split, flags: Partial<Record<Split | 'data', string>>): Promise<string> {
  const { data, [split]: given } = flags;
  if (given !== undefined) return given;
  if (data === undefined) throw new InputError('Give --data, a folder that holds train, dev and test.');
  const found = namesOfSplit(await readdir(data), split);
  if (found.length === 1) return join(data, found[0]);
  const fault = found.length === 0 ? `nothing named ${split}` : found.sort().join(' and ');
  throw new InputError(`${data} holds ${fault}. Name the ${split} data with --${split}.`);
}
