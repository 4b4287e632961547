import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../backbones/test/scratch.js';
import { jsonl, save } from '../../data/test/scratch.js';

const program = fileURLToPath(new URL('../bin/ie-prompt.js', import.meta.url));

function shell(script: string) {
  const data = save({ 'data.jsonl': jsonl({ text: 'Rain fell. '.repeat(300), events: [] }) });
  const words = ['-c', script, process.execPath, program, data, join(scratchFolder(), 'out')];
  const { status, stderr } = spawnSync('sh', words, { encoding: 'utf8' });
  return [status, stderr];
}

describe.runIf(process.platform === 'linux')('output that does not fit ends with 2', () => {
  test.each(['check "$2"', '--help'])('for %s on a full disk', (words) =>
    expect(shell(`"$0" "$1" ${words} > /dev/full`)).toEqual([
      2,
      expect.stringMatching(/^The output: The disk is full.*\n$/),
    ]),
  );

  test('where the last line is cut short', () =>
    expect(shell('ulimit -f 1; "$0" "$1" convert "$2" > "$3"')).toEqual([
      2,
      expect.stringMatching(/^The output: A file is too large/),
    ]));

  test('where the message does not fit either', () =>
    expect(shell('"$0" "$1" convert "$2" > /dev/full 2>&1')).toEqual([2, '']));
});
