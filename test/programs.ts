/** The built commands, each in a process of its own. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { repository } from './workspaces.js';

export const bundleOf = (name: string) => join(repository, 'examples', name, 'test/fixtures/version-1/bundle');
export const sampleOf = (name: string, split = 'test') => join(repository, 'examples', name, `data/${split}.jsonl`);
export const linesOf = (text: string) => (text.match(/.+/g) ?? []).map((line) => JSON.parse(line));
export const examplesOf = (name: string) => linesOf(readFileSync(sampleOf(name), 'utf8'));

export function launch(program: string, words: string[]) {
  const child = spawn(program, words, { cwd: repository });
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (printed[name] += text));
  const ended = once(child, 'close').then(([code]) => ({ ...printed, code }));
  return {
    child,
    printed,
    ended,
    says: (pattern: RegExp) =>
      vi.waitFor(() => pattern.exec(printed.stdout + printed.stderr) ?? expect.fail(printed.stderr), {
        timeout: 50_000,
        interval: 5,
      }),
    stop: () => (child.kill(), ended),
  };
}

export const start = (name: string, ...words: string[]) =>
  launch(process.execPath, [join('examples', name, 'bin', `${name}.js`), ...words]);

export async function succeeded({ ended }: ReturnType<typeof start>): Promise<string> {
  const { code, stdout, stderr } = await ended;
  expect(code, stderr).toBe(0);
  return stdout;
}

export async function startServer(name: string, ...words: string[]) {
  const server = start(name, 'serve', bundleOf(name), '--port', '0', ...words);
  const [url] = await server.says(/http:\S+/);
  const post = (body: unknown, options = {}) =>
    fetch(`${url}predict`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
      ...options,
    });
  return { ...server, url, post };
}
