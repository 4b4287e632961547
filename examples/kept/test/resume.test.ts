import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { scratchFolder } from '../../../packages/backbones/test/scratch.js';
import { removeRun } from '../../../packages/cli/src/task/run-folder.js';
import { command, expectMistake, output } from '../../../packages/cli/test/terminal.js';
import { momentsOf } from '../../../packages/core/test/moments.js';
import { kept } from '../src/index.js';
import { outcomeIn, shortRun } from './short-run.js';

vi.mock('node:fs/promises', { spy: true });

test('a run that is interrupted, or killed while it saves its model, resumes to the same model', async () => {
  const [whole, out] = [scratchFolder(), scratchFolder()];
  const moments = await momentsOf(whole, () => output(kept, shortRun(whole)));
  const halfMoved = moments.find((moment) =>
    ['config.json', '.saved/bundle.json'].every((name) => existsSync(join(moment, name))),
  );
  expectMistake(await command(kept, shortRun(halfMoved)), /already holds a model/);
  await output(kept, shortRun(halfMoved, '--resume'));
  expect(outcomeIn(halfMoved)).toEqual(outcomeIn(whole));

  const interrupting = {
    ...kept,
    async build(context) {
      const system = await kept.build(context);
      const onStep = ({ step }) => void (step === 3 && process.listeners('SIGINT').at(-1)('SIGINT'));
      return { ...system, train: (examples, options) => system.train(examples, { ...options, onStep }) };
    },
  };
  expect(await command(interrupting, shortRun(out))).toMatchObject({
    code: 130,
    stderr: expect.stringContaining('--resume'),
  });
  expect(readdirSync(join(out, 'checkpoint'))).toContain('step-3.safetensors');
  expectMistake(await command(kept, shortRun(out)), /holds an unfinished run/);
  expectMistake(await command(kept, shortRun(out, '--resume', '--seed', '1')), /"seed" was 0 and is now 1/);
  await output(kept, shortRun(out, '--resume'));
  expect(outcomeIn(out)).toEqual(outcomeIn(whole));
  expect(await command(kept, shortRun(out, '--resume'))).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('nothing to resume'),
  });
});

test("the user's files outlast a run, its report and its removal", async () => {
  const out = scratchFolder();
  const [log, weights, page] = ['metrics.jsonl', 'checkpoint/step-1000.safetensors', 'a.html'].map((name) =>
    join(out, name),
  );
  mkdirSync(join(out, 'checkpoint'));
  for (const path of [log, weights, page]) writeFileSync(path, 'mine\n');
  for (const flags of [[], ['--overwrite'], ['--resume']])
    expectMistake(await command(kept, shortRun(out, ...flags)), /metrics\.jsonl is not ie-prompt's own.*Move it/);
  expect(readFileSync(log, 'utf8')).toBe('mine\n');
  rmSync(log);

  await output(kept, shortRun(out, '--max-steps', '1', '--checkpoint-every', '0'));
  const [, data] = shortRun(out);
  expectMistake(await command(kept, ['evaluate', out, data, '--report', page]), /a\.html is not ie-prompt's own/);
  await removeRun(out);
  expect(readdirSync(out)).toEqual(['a.html', 'checkpoint']);
  expect([weights, page].map((path) => readFileSync(path, 'utf8'))).toEqual(['mine\n', 'mine\n']);
});

test('--overwrite that is killed before its first step resumes as the new run, and refused changes nothing', async () => {
  const [out, killed] = [scratchFolder(), scratchFolder()];
  const oneStep = (folder, ...more) => shortRun(folder, '--max-steps', '1', ...more);
  await output(kept, oneStep(out));
  cpSync(new URL('fixtures/version-1/checkpoint', import.meta.url), join(out, 'checkpoint'), { recursive: true });
  const before = outcomeIn(out);
  expectMistake(await command(kept, oneStep(out, '--overwrite', '--set', 'rate=fast')), /rate/);
  expect(outcomeIn(out)).toEqual(before);

  const copying = { ...kept, read: (...given) => (cpSync(out, killed, { recursive: true }), kept.read(...given)) };
  await output(copying, oneStep(out, '--overwrite', '--seed', '1'));
  await output(kept, oneStep(killed, '--resume', '--seed', '1'));
  expect(outcomeIn(killed)).toEqual(outcomeIn(out));
  expect(outcomeIn(killed).head).not.toBe(before.head);
});
