import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { afterAll, vi } from 'vitest';
import { collect, readExamples, type EventExample, type ReadOptions } from '../src/index.js';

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

/** Each example's events, as their types and the words at their offsets. */
export async function triggers(files: Files, options?: ReadOptions) {
  const examples = (await read(files, options)) as EventExample[];
  return examples.map(({ text, events }) => events.map(({ type, start, end }) => `${type} ${text.slice(start, end)}`));
}

/** Options that gather the warnings. */
export function listening(options: ReadOptions = {}) {
  const warnings: string[] = [];
  return { warnings, options: { ...options, onWarning: (warning: string) => void warnings.push(warning) } };
}

/** Runs `use` with a pipe for standard input. */
export async function withStdin(use: (stdin: Readable) => Promise<void>): Promise<void> {
  const stdin = new Readable({ read() {} });
  const spy = vi.spyOn(process, 'stdin', 'get').mockReturnValue(stdin as never);
  await use(stdin).finally(() => spy.mockRestore());
}
