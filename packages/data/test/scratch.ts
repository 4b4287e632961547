import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { collect, readExamples, type ReadOptions } from '../src/index.js';

const root = mkdtempSync(join(tmpdir(), 'ie-prompt-data-'));
afterAll(() => rmSync(root, { recursive: true }));

export type Files = Record<string, string | Uint8Array>;

/** Writes the files to a new folder. Gives the path of a single file, or else of the folder. */
export function save(files: Files): string {
  const folder = mkdtempSync(join(root, 'case-'));
  const paths = Object.entries(files).map(([name, content]) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  });
  return paths.length === 1 ? paths[0] : folder;
}

export const read = (files: Files, options?: ReadOptions) => collect(readExamples(save(files), options));

export const jsonl = (...records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
