import {
  checkVacant,
  collect,
  exclusively,
  hasCheckpoint,
  InputError,
  isBundle,
  Pipeline,
  removeCheckpoint,
  type Task,
} from '@ie-prompt/core';
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { note, print } from '../print.js';
import { percent } from '../scores.js';
import { pipelineOptions, readOptions, settingsOf, type TrainFlags } from './flags.js';
import { trainingProgress } from './progress.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** The first signal asks `work` to stop. A second one finds no listener, and ends the process at once. */
async function interruptibly(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const stopper = new AbortController();
  const release = () => SIGNALS.forEach((name) => process.off(name, stop));
  const stop = (name: NodeJS.Signals) => {
    release();
    stopper.abort(name);
    note('\nStopping after this step.');
  };
  for (const name of SIGNALS) process.on(name, stop);
  try {
    await work(stopper.signal);
  } catch (error) {
    if (error !== stopper.signal.reason) throw error;
    note('Stopped. Repeat the command with --resume to continue.');
    process.exitCode = error === 'SIGINT' ? 130 : 143;
  } finally {
    release();
  }
}

async function trainInto(task: Task, file: string, flags: TrainFlags): Promise<void> {
  const { out, resume, overwrite } = flags;
  const folder = join(out, 'checkpoint');
  // It stands from the first step until the model is saved, so it tells an unfinished run that has no checkpoint yet.
  const marker = join(out, '.unfinished');
  const resuming = resume && (existsSync(marker) || hasCheckpoint(folder));
  if (!overwrite && !resuming) {
    if (resume && isBundle(out)) {
      await removeCheckpoint(folder);
      return note(`${out} holds a finished model. There is nothing to resume.`);
    }
    checkVacant(out);
    if (hasCheckpoint(folder))
      throw new InputError(
        `${out} holds an unfinished run. Continue it with --resume, or start again with --overwrite.`,
      );
  }

  const settings = await settingsOf(flags);
  const read = (path: string) => collect(task.read(path, readOptions(flags)));
  const [examples, dev] = [await read(file), flags.dev === undefined ? undefined : await read(flags.dev)];
  const { stop, onStep, onEpoch } = trainingProgress();
  await interruptibly(async (signal) => {
    const pipeline = await Pipeline.train(task, examples, {
      ...pipelineOptions(flags),
      ...{ dev, settings, signal, onEpoch },
      checkpoints: { folder, resume, overwrite, everySeconds: flags.checkpointEvery },
      log: join(out, 'metrics.jsonl'),
      async onStep(record) {
        if (record.step === 1) await writeFile(marker, '');
        onStep(record);
      },
    }).finally(stop);
    await pipeline.save(out, { overwrite: overwrite ?? resuming }).finally(() => pipeline.dispose());
    await rm(marker, { force: true });
    await removeCheckpoint(folder);
    const { epoch, score } = pipeline.result!.best!;
    await print(
      `Saved epoch ${epoch} in ${out}, with dev F1 ${percent(score!)}. It predicts in ${pipeline.settings.precision}.`,
    );
  });
}

export const train = (task: Task, file: string, flags: TrainFlags) =>
  exclusively(flags.out, 'training', () => trainInto(task, file, flags));
