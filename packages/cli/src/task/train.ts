import {
  checkVacant,
  collect,
  type Example,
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
import { interruptibly } from '../signals.js';
import { LOG, pipelineOptions, readOptions, settingsOf, type TrainFlags } from './flags.js';
import { trainingProgress } from './progress.js';

interface Inputs {
  train: Example[];
  dev?: Example[];
  settings: object;
}

/** Trains a model into `out`, and tells how it went. With `resume`, a finished model stays and nothing is told. */
export async function trainInto(task: Task, read: () => Promise<Inputs>, flags: TrainFlags, signal?: AbortSignal) {
  const { out, resume, overwrite } = flags;
  const folder = join(out, 'checkpoint');
  // It stands from the first step until the model is saved, so it tells an unfinished run that has no checkpoint yet.
  const marker = join(out, '.unfinished');
  const resuming = resume && (existsSync(marker) || hasCheckpoint(folder));
  if (!overwrite && !resuming) {
    if (resume && isBundle(out)) return void (await removeCheckpoint(folder));
    checkVacant(out);
    if (hasCheckpoint(folder))
      throw new InputError(
        `${out} holds an unfinished run. Continue it with --resume, or start again with --overwrite.`,
      );
  }

  const { train, dev, settings } = await read();
  const { stop, onStep, onEpoch } = trainingProgress();
  const pipeline = await Pipeline.train(task, train, {
    ...pipelineOptions(flags),
    ...{ dev, settings, signal, onEpoch },
    checkpoints: { folder, resume, overwrite, everySeconds: flags.checkpointEvery },
    log: join(out, LOG),
    async onStep(record) {
      if (record.step === 1) await writeFile(marker, '');
      onStep(record);
    },
  }).finally(stop);
  await pipeline.save(out, { overwrite: overwrite ?? resuming }).finally(() => pipeline.dispose());
  await rm(marker, { force: true });
  await removeCheckpoint(folder);
  return { ...pipeline.result!.best!, precision: pipeline.settings.precision };
}

export function train(task: Task, file: string, flags: TrainFlags): Promise<void> {
  const examplesIn = (path: string) => collect(task.read(path, readOptions(flags)));
  const read = async () => ({
    settings: await settingsOf(flags),
    train: await examplesIn(file),
    dev: flags.dev === undefined ? undefined : await examplesIn(flags.dev),
  });
  const { out } = flags;
  return exclusively(out, 'training', () =>
    interruptibly('Repeat the command with --resume to continue.', async (signal) => {
      const best = await trainInto(task, read, flags, signal);
      if (!best) return note(`${out} holds a finished model. There is nothing to resume.`);
      const { epoch, score, precision } = best;
      await print(`Saved epoch ${epoch} in ${out}, with dev F1 ${percent(score!)}. It predicts in ${precision}.`);
    }),
  );
}
