/**
 * A checkpoint is `state.json` and the tensor files that it names. New files get new names and `state.json` is replaced
 * last, in one rename, so a kill or a full disk at any moment leaves the previous checkpoint whole.
 */
import { readSafetensors, setWeights, type Weights, weightsOf, writeSafetensors } from '@ie-prompt/backbones';
import { InputError } from '@ie-prompt/data/errors';
import type { Parameters } from '@ie-prompt/engine';
import { existsSync } from 'node:fs';
import { readdir, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { readManifest, type Seal, seal, sealSchema, verify, writeManifest } from './manifest.js';

const FORMAT = { format: 'ie-prompt checkpoint', version: 1 };
const STATE = 'state.json';
const OTHER_FILE = /^((step|best)-\d+\.safetensors|state\.json\.partial)$/;

const epochSchema = z.object({
  epoch: z.int(),
  step: z.int(),
  /** The mean of each loss over the epoch. */
  losses: z.record(z.string(), z.number()),
  /** On dev. */
  score: z.number().optional(),
});
export type EpochRecord = z.infer<typeof epochSchema>;

/** Data order and dropout follow from the seed and the step, so the step is all that there is to their state. */
const progressSchema = z.object({
  step: z.int().nonnegative(),
  history: z.array(epochSchema),
  /** Each loss, summed over the steps of the epoch under way. */
  sums: z.record(z.string(), z.number()),
  best: epochSchema.optional(),
});
export type Progress = z.infer<typeof progressSchema>;

const stateSchema = z.object({
  run: z.record(z.string(), z.unknown()),
  progress: progressSchema,
  files: z.record(z.string(), sealSchema),
});

export interface Snapshot {
  progress: Progress;
  /** The trainable parameters of the best epoch so far. */
  best?: Weights;
}

export const hasCheckpoint = (folder: string) => existsSync(join(folder, STATE));

/** The settings that a checkpoint's run began with. */
export const runIn = async (folder: string) => (await readManifest(join(folder, STATE), FORMAT, stateSchema)).run;

async function sweep(folder: string, kept: Record<string, Seal> = {}): Promise<void> {
  for (const name of await readdir(folder)) if (OTHER_FILE.test(name) && !kept[name]) await rm(join(folder, name));
}

/** Deletes a checkpoint's own files, and their folder if nothing else is in it. */
export async function removeCheckpoint(folder: string): Promise<void> {
  if (!existsSync(folder)) return;
  await rm(join(folder, STATE), { force: true });
  await sweep(folder);
  if ((await readdir(folder)).length === 0) await rmdir(folder);
}

const asJson = (values: Record<string, unknown>) => JSON.parse(JSON.stringify(values)) as Record<string, unknown>;

export class Checkpoints {
  readonly #state: string;
  readonly #run: Record<string, unknown>;
  #files: Record<string, Seal> = {};

  /** `run` is all that must stay the same for a resumed run to be the same run. */
  constructor(
    private readonly folder: string,
    private readonly tensors: Parameters,
    run: Record<string, unknown>,
  ) {
    this.#state = join(folder, STATE);
    this.#run = asJson(run);
  }

  async save({ progress, best }: Snapshot): Promise<void> {
    const contents = new Map([[`step-${progress.step}.safetensors`, weightsOf(this.tensors)]]);
    if (best) contents.set(`best-${progress.best!.step}.safetensors`, best);
    const files: Record<string, Seal> = {};
    try {
      for (const [name, weights] of contents) {
        if (!this.#files[name]) await writeSafetensors(join(this.folder, name), weights);
        files[name] = this.#files[name] ?? (await seal(join(this.folder, name)));
      }
      await writeManifest(this.#state, FORMAT, { run: this.#run, progress, files });
      this.#files = files;
    } finally {
      await sweep(this.folder, this.#files);
    }
  }

  /** Puts the stored values back into the tensors. `defaults` stand in for what the stored run does not mention. */
  async restore(defaults: Record<string, unknown> = {}): Promise<Snapshot> {
    const { run: stored, progress, files } = await readManifest(this.#state, FORMAT, stateSchema);
    const run = { ...asJson(defaults), ...stored };
    const changed = Object.keys({ ...run, ...this.#run }).find((key) => !isDeepStrictEqual(run[key], this.#run[key]));
    if (changed !== undefined) {
      const [before, now] = [run[changed], this.#run[changed]].map((value) => JSON.stringify(value) ?? 'not set');
      throw new InputError(
        `The run in ${this.folder} cannot be resumed: "${changed}" was ${before} and is now ${now}. ` +
          'Give the original settings and data, or train into another folder.',
      );
    }
    const read = async (name: string) => {
      await verify(join(this.folder, name), files[name]);
      return readSafetensors(join(this.folder, name));
    };
    setWeights(this.tensors, await read(`step-${progress.step}.safetensors`), this.folder);
    this.#files = files;
    return { progress, best: progress.best && (await read(`best-${progress.best.step}.safetensors`)) };
  }
}
