import { checkVacant, collect, InputError, isBundle, Pipeline, type Task } from '@ie-prompt/core';
import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { note, print } from '../print.js';
import { percent } from '../scores.js';
import { pipelineOptions, readOptions, settingsOf, type TrainFlags } from './flags.js';
import { trainingProgress } from './progress.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export async function train(task: Task, file: string, flags: TrainFlags): Promise<void> {
  const { out, resume, overwrite } = flags;
  const folder = join(out, 'checkpoint');
  const state = join(folder, 'state.json');
  const resuming = resume && existsSync(state);
  if (resume && !resuming && isBundle(out) && !overwrite)
    return note(`The run in ${out} has finished. There is nothing to resume.`);
  if (!overwrite && !resuming) {
    checkVacant(out);
    if (existsSync(state))
      throw new InputError(
        `${out} holds an unfinished run. Continue it with --resume, or start again with --overwrite.`,
      );
  }

  const settings = await settingsOf(flags);
  const read = (path: string) => collect(task.read(path, readOptions(flags)));
  const [examples, dev] = [await read(file), flags.dev === undefined ? undefined : await read(flags.dev)];
  await mkdir(out, { recursive: true });
  if (!resume) await rm(state, { force: true });

  // The first signal ends the step and saves. A second one finds no listener, and ends the process at once.
  const stopper = new AbortController();
  const release = () => SIGNALS.forEach((name) => process.off(name, stop));
  const stop = (name: NodeJS.Signals) => {
    release();
    stopper.abort(name);
    note('\nSaving a checkpoint after this step.');
  };
  for (const name of SIGNALS) process.on(name, stop);
  const { stop: stopProgress, ...progress } = trainingProgress();
  try {
    const checkpoints = { folder, resume, everySeconds: flags.checkpointEvery };
    const pipeline = await Pipeline.train(task, examples, {
      ...pipelineOptions(flags),
      ...progress,
      dev,
      settings,
      checkpoints,
      signal: stopper.signal,
    });
    await pipeline.save(out, { overwrite: overwrite ?? resuming });
    await pipeline.dispose();
    await rm(state, { force: true });
    await rm(folder, { recursive: true, force: true });
    const { epoch, score } = pipeline.result!.best!;
    await print(`Saved epoch ${epoch} in ${out}, with dev F1 ${percent(score!)}.`);
  } catch (error) {
    if (error !== stopper.signal.reason) throw error;
    note('Stopped. Repeat the command with --resume to continue.');
    process.exitCode = error === 'SIGINT' ? 130 : 143;
  } finally {
    stopProgress();
    release();
  }
}
