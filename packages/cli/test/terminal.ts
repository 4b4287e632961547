import { Readable } from 'node:stream';
import { expect, vi } from 'vitest';
import { runTask } from '../src/index.js';

/** Runs a task's command in this process. `printed` can be watched while it runs. */
export async function command(
  task,
  words: string[],
  { stdin = Readable.from([]), printed = { stdout: '', stderr: '' } } = {},
) {
  const spies = [
    vi.spyOn(process, 'stdin', 'get').mockReturnValue(stdin as never),
    vi.spyOn(process.stdout, 'on').mockReturnThis(),
    ...(['stdout', 'stderr'] as const).map((name) =>
      vi.spyOn(process[name], 'write').mockImplementation((text) => ((printed[name] += text), true)),
    ),
  ];
  try {
    const threads = ['train', 'predict', 'evaluate'].includes(words[0]) ? ['--threads', '1'] : [];
    await runTask(task, ['node', task.name, ...words, ...threads]);
    return { ...printed, code: process.exitCode ?? 0 };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}

/** The output of a command that has to succeed. */
export async function output(...given: Parameters<typeof command>): Promise<string> {
  const { stdout, stderr, code } = await command(...given);
  expect(code, stderr).toBe(0);
  return stdout;
}

export const piped = (text: string) => ({ stdin: Readable.from([Buffer.from(text)]) });

export const records = (lines: string) => (lines.match(/.+/g) ?? []).map((line) => JSON.parse(line));

/** A user's mistake: exit code 2, and one line on stderr. */
export function expectMistake({ stderr, code }, message: RegExp): void {
  expect(stderr).toMatch(message);
  expect({ code, lines: stderr.trim().split('\n') }).toEqual({ code: 2, lines: [expect.any(String)] });
}
