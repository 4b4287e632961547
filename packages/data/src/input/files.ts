import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { failOnFile } from './source.js';

const inOrder = new Intl.Collator('en', { numeric: true }).compare;

/** Every file in and under a folder, by name, without hidden ones. Links to folders are not followed. */
export async function filesUnder(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error) => failOnFile(folder, error));
  const files: string[][] = [];
  for (const entry of entries.sort((a, b) => inOrder(a.name, b.name))) {
    if (entry.name.startsWith('.')) continue;
    const path = join(folder, entry.name);
    files.push(entry.isDirectory() ? await filesUnder(path) : [path]);
  }
  return files.flat();
}
