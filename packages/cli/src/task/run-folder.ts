/** The folder that `train` writes: a bundle, a log, a checkpoint, and empty files that mark how far a run has come. */
import {
  checkCheckpointFolder,
  checkLog,
  checkReplaceable,
  checkVacant,
  hasCheckpoint,
  InputError,
  inTheWay,
  isBundle,
  removeBundle,
  removeCheckpoint,
  startOf,
} from '@ie-prompt/core';
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LOG, type TrainFlags } from './flags.js';

const placesIn = (out: string) => ({
  folder: join(out, 'checkpoint'),
  log: join(out, LOG),
  /** Stands from a run's start until its model is saved. A model beside it is an earlier run's. */
  unfinished: join(out, '.unfinished'),
  /** Stands from the start of `--overwrite` until its first step. A checkpoint beside it is an earlier run's. */
  restarting: join(out, '.restarting'),
});

/** Checks that a run would harm nothing in `out`, and marks its start. With `resume`, a finished model gives no run. */
export async function beginRun({ out, resume, overwrite }: Pick<TrainFlags, 'out' | 'resume' | 'overwrite'>) {
  const { folder, log, unfinished, restarting } = placesIn(out);
  for (const marker of [unfinished, restarting]) if (startOf(marker)) throw inTheWay(marker, "a run's marker");
  const resuming = resume && (existsSync(unfinished) || hasCheckpoint(folder));
  if (!overwrite && !resuming) {
    if (resume && isBundle(out)) return void (await removeCheckpoint(folder));
    checkVacant(out);
    if (hasCheckpoint(folder))
      throw new InputError(
        `${out} holds an unfinished run. Continue it with --resume, or start again with --overwrite.`,
      );
  }
  checkReplaceable(out);
  checkCheckpointFolder(folder);
  await checkLog(log);

  const restart = existsSync(restarting) || (overwrite && !resume && hasCheckpoint(folder));
  let added = (restart ? [unfinished, restarting] : [unfinished]).filter((marker) => !existsSync(marker));
  for (const marker of added) await writeFile(marker, '');
  return {
    log,
    checkpoints: { folder, resume: resume && !restart, overwrite: restart },
    replacesModel: overwrite ?? resuming,
    tookFirstStep: async () => {
      added = [];
      await rm(restarting, { force: true });
    },
    /** A command that is refused before its first step leaves the folder as it found it. */
    async refused() {
      for (const marker of added.toReversed()) await rm(marker);
    },
    async saved() {
      await rm(unfinished, { force: true });
      await removeCheckpoint(folder);
    },
  };
}

/** Deletes what a finished run has left in `out`, and nothing else. */
export async function removeRun(out: string): Promise<void> {
  const { log, unfinished } = placesIn(out);
  await checkLog(log);
  // After a kill, a model that has lost some of its files must not count as finished.
  await writeFile(unfinished, '');
  await removeBundle(out);
  for (const path of [log, unfinished]) await rm(path, { force: true });
}
