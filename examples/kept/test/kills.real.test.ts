/** Real processes, signals and write failures. These run the built command, so build first. */
import { createRandom } from '@ie-prompt/core';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../../packages/backbones/test/scratch.js';
import { outcomeIn, shortRun } from './short-run.js';

const bin = fileURLToPath(new URL('../bin/kept.js', import.meta.url));

function start(out: string, fileBlocks = 'unlimited') {
  const words = shortRun(out, '--epochs', '40', '--checkpoint-every', '0', '--resume', '--threads', '1');
  const child = spawn('sh', ['-c', `ulimit -f ${fileBlocks} && exec "$@"`, 'sh', process.execPath, bin, ...words]);
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = Promise.all([once(child, 'exit'), text(child.stderr)]);
  return { child, ended: ended.then(([[code, signal], stderr]) => ({ code, signal, stderr })) };
}

/** Acts once, when the `count`th change to a matching file is seen. */
function upon(folder: string, name: RegExp, count: number, action: () => unknown): void {
  mkdirSync(folder, { recursive: true });
  const watcher = watch(folder, (_, file) => {
    if (!name.test(file) || --count > 0) return;
    watcher.close();
    action();
  });
  onTestFinished(() => watcher.close());
}

let unbroken;
async function expectSameEnd(out: string) {
  if (!unbroken) {
    const whole = scratchFolder();
    expect(await start(whole).ended).toMatchObject({ code: 0 });
    unbroken = outcomeIn(whole);
  }
  expect(await start(out).ended).toMatchObject({ code: 0 });
  expect(outcomeIn(out)).toEqual(unbroken);
}

test('training that is killed at 20 random moments, and twice as it saves its model, ends as an unbroken run', async () => {
  const out = scratchFolder();
  const [checkpoint, random] = [join(out, 'checkpoint'), createRandom('kills')];
  let duringSaves = 0;
  for (let kills = 0; kills < 20; kills++) {
    const { child, ended } = start(out);
    const kill = () => child.kill('SIGKILL');
    // Every other kill falls among the writes of a checkpoint, and the rest some milliseconds after a step.
    if (kills % 2) upon(checkpoint, /safetensors|partial/, 1 + random.below(60), kill);
    else upon(out, /metrics/, 2 + random.below(3), () => setTimeout(kill, random.below(30)));
    expect(await ended).toMatchObject({ signal: 'SIGKILL' });
    const state = join(checkpoint, 'state.json');
    const named = existsSync(state) ? JSON.parse(readFileSync(state, 'utf8')).content.files : {};
    if (readdirSync(checkpoint).some((name) => /safetensors|partial/.test(name) && !named[name])) duringSaves++;
  }
  console.log(`${duringSaves} of 20 kills left a checkpoint half saved.`);
  expect(duringSaves).toBeGreaterThan(2);
  for (const name of [/^\.saving$/, /^\.saved$/]) {
    const { child, ended } = start(out);
    upon(out, name, 1, () => child.kill('SIGKILL'));
    await ended;
  }
  await expectSameEnd(out);
});

test('a second training is refused, Ctrl-C saves, and a failed write leaves that checkpoint whole', async () => {
  const out = scratchFolder();
  const first = start(out);
  await new Promise((resolve) =>
    upon(join(out, 'checkpoint'), /^state\.json$/, 1, () => resolve(first.child.kill('SIGSTOP'))),
  );
  expect(await start(out).ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`Process ${first.child.pid} on`),
  });
  first.child.kill('SIGINT');
  first.child.kill('SIGCONT');
  expect(await first.ended).toMatchObject({ code: 130 });

  const saved = readdirSync(join(out, 'checkpoint'));
  expect(await start(out, '100').ended).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/too large.*--resume/),
  });
  expect(readdirSync(join(out, 'checkpoint'))).toEqual(saved);
  await expectSameEnd(out);
});
