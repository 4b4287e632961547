// Runs against the built packages, as a user's program would.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { commandLines, pages, programOf, provideData, provideHub } from './docs-pages.js';
import { repository } from './workspaces.js';

const scratch = mkdtempSync(join(tmpdir(), 'ie-prompt-docs-'));
const env = { ...process.env, ...provideHub(join(scratch, 'hub')) };
const node = (cwd: string, ...words: string[]) => spawnSync(process.execPath, words, { cwd, env, encoding: 'utf8' });
let faults: string[];

beforeAll(() => {
  symlinkSync(join(repository, 'node_modules'), join(scratch, 'node_modules'));
  for (const page of pages) {
    mkdirSync(join(scratch, page), { recursive: true });
    writeFileSync(join(scratch, page, 'program.mts'), programOf(page));
  }
  const options = '--strict --module nodenext --target es2023 --types node --skipLibCheck'.split(' ');
  const programs = pages.map((page) => `${page}/program.mts`);
  faults = node(scratch, 'node_modules/typescript/bin/tsc', ...options, ...programs).stdout.match(/^\S.*/gm) ?? [];
});

afterAll(() => rmSync(scratch, { recursive: true }));

test('the programs of all pages compile under strict TypeScript', () => {
  expect(pages).toContain('docs/tutorial.md');
  expect(faults).toEqual([]);
});

test.each(pages)('the program of %s runs', (page) => {
  const folder = join(scratch, page);
  provideData(folder);
  const { status, stderr } = node(folder, 'program.mjs', ...(commandLines[page]?.split(' ') ?? []));
  expect(status, stderr).toBe(0);
});
