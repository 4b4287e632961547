import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { scratchFolder } from '../../../packages/backbones/test/scratch.js';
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
