import { setWeights, type Weights } from '@ie-prompt/backbones';
import { InputError } from '@ie-prompt/data/errors';
import { createRandom, type Random } from '@ie-prompt/data/random';
import type { Parameters } from '@ie-prompt/engine';
import { adamW, type Optimizer } from './adamw.js';
import { backward, trainableIn } from './backward.js';
import { groupsOf, shuffledBatches } from './batches.js';
import { Checkpoints, type EpochRecord, type Snapshot } from './checkpoint.js';
import type { Trainable } from './trainable.js';

export interface StepRecord {
  step: number;
  steps: number;
  epoch: number;
  epochs: number;
  /** The weighted total of `losses`. */
  loss: number;
  losses: Record<string, number>;
  /** Of the gradient, before clipping. */
  norm: number;
}

/** The options that do not depend on the kind of example. */
export interface LoopOptions {
  /** 3 by default. */
  epochs?: number;
  /** Stops here if the epochs have more steps. The rate's schedule then ends here too. */
  maxSteps?: number;
  /** 8 by default. */
  batchSize?: number;
  /** The number of batches whose gradients make one step. */
  accumulate?: number;
  /** Decides the order of the examples and all dropout. */
  seed?: number;
  /** Scores the model after each epoch, in place of `dev`. Higher is better, and the best epoch is kept. */
  evaluate?: () => Promise<number>;
  /** Stops after this many epochs without a better score. */
  patience?: number;
  checkpoints?: {
    folder: string;
    /** 300 by default. */
    everySeconds?: number;
    /** Continues from the checkpoint in the folder, if there is one. Without this, finding one is an error. */
    resume?: boolean;
    /** More that must not change when the run is resumed. */
    identity?: Record<string, unknown>;
  };
  /** Ends training after the current step: a checkpoint is saved, and `train` throws the signal's reason. */
  signal?: AbortSignal;
  onStep?: (record: StepRecord) => void | Promise<void>;
  onEpoch?: (record: EpochRecord) => void | Promise<void>;
}

export interface TrainOptions<Example> extends LoopOptions {
  dev?: readonly Example[];
  optimizer?: Optimizer;
  /** Examples with the same key stay in one batch. */
  groupBy?: (example: Example) => unknown;
  /** Changes a batch just before its step, as masking does. All its chance must come from `random`. */
  prepare?: (batch: Example[], random: Random) => Example[];
}

export interface TrainResult {
  steps: number;
  history: EpochRecord[];
  /** The epoch whose weights the model now has, where epochs were scored. */
  best?: EpochRecord;
}

function checkCounts(counts: Record<string, number | undefined>) {
  for (const [name, count] of Object.entries(counts))
    if (count !== undefined && !(Number.isInteger(count) && count > 0))
      throw new InputError(`Training needs ${name} to be a whole number above 0, and it is ${count}.`);
}

const copyOf = (parameters: Parameters): Weights =>
  new Map(Object.entries(parameters).map(([name, { shape, data }]) => [name, { shape, data: data.slice() }]));

function diverged(step: number, examples: readonly unknown[], indexes: number[]) {
  const names = indexes.map((index) => (examples[index] as { id?: string }).id ?? `number ${index + 1}`);
  return new InputError(
    `The loss or its gradient is not finite at step ${step}, on the examples ${[...new Set(names)].join(', ')}. ` +
      'That step was not taken, and the last checkpoint is unchanged. Check those examples, or lower the learning rate.',
  );
}

/** Tunes the trainable parameters of a model in place. */
export async function train<Known, Example extends Known, Feeds>(
  model: Trainable<Known, Feeds>,
  examples: readonly Example[],
  options: TrainOptions<Example> = {},
): Promise<TrainResult> {
  const { epochs = 3, maxSteps, batchSize = 8, accumulate = 1, seed = 0, optimizer = adamW(), dev, patience } = options;
  const parameters = trainableIn(model.parameters);
  const counts = { epochs, maxSteps, batchSize, accumulate, patience, 'the number of examples': examples.length };
  checkCounts({ ...counts, 'the number of trainable parameters': Object.keys(parameters).length });
  if (dev && !model.evaluate) throw new InputError('This model cannot score `dev` by itself. Give `evaluate` instead.');
  const evaluate = options.evaluate ?? (dev && (() => model.evaluate!(dev)));

  const groups = groupsOf(examples, options.groupBy);
  const batchesOf = (epoch: number) => shuffledBatches(groups, batchSize, createRandom(seed, 'order', epoch));
  /** The step at which each epoch ends. */
  const ends = [0];
  while (ends.length <= epochs && ends.at(-1) !== maxSteps)
    ends.push(Math.min(ends.at(-1)! + Math.ceil(batchesOf(ends.length).length / accumulate), maxSteps ?? Infinity));
  const steps = ends.at(-1)!;

  const pass = backward(model, accumulate > 1);
  const stepper = optimizer.start(parameters, model.device);
  const { folder, everySeconds = 300, resume, identity } = options.checkpoints ?? {};
  const run = { ...identity, ...counts, seed, optimizer: optimizer.settings };
  const checkpoints =
    folder === undefined ? undefined : new Checkpoints(folder, { ...parameters, ...stepper.state }, run);
  try {
    if (checkpoints?.exists && !resume)
      throw new InputError(`${folder} holds the checkpoint of an earlier run. Resume it, or choose another folder.`);
    const now: Snapshot = checkpoints?.exists
      ? await checkpoints.restore()
      : { progress: { step: 0, history: [], sums: {} } };
    const { progress } = now;
    let savedAt = performance.now();
    const pause = async () => {
      if (options.signal?.aborted || performance.now() - savedAt >= 1000 * everySeconds) {
        await checkpoints?.save(now);
        savedAt = performance.now();
      }
      options.signal?.throwIfAborted();
    };

    for (let epoch = progress.history.length + 1; epoch < ends.length; epoch++) {
      if (progress.best && epoch - 1 - progress.best.epoch >= (patience ?? Infinity)) break;
      const batches = batchesOf(epoch);
      while (progress.step < ends[epoch]) {
        const step = progress.step + 1;
        const first = (progress.step - ends[epoch - 1]) * accumulate;
        const chosen = batches.slice(first, first + accumulate);
        const random = createRandom(seed, 'prepare', step);
        const prepared = chosen.map((indexes) => {
          const batch = indexes.map((index) => examples[index]);
          return options.prepare?.(batch, random) ?? batch;
        });
        const result = await pass.run(prepared, [seed, step]);
        if (!Number.isFinite(result.loss + result.norm)) throw diverged(step, examples, chosen.flat());
        await stepper.step(pass.gradients, { step, steps, norm: result.norm });
        progress.step = step;
        for (const [name, value] of Object.entries(result.losses))
          progress.sums[name] = (progress.sums[name] ?? 0) + value;
        await options.onStep?.({ step, steps, epoch, epochs: ends.length - 1, ...result });
        await pause();
      }

      const means = Object.entries(progress.sums).map(
        ([name, sum]) => [name, sum / (ends[epoch] - ends[epoch - 1])] as const,
      );
      const record: EpochRecord = {
        epoch,
        step: progress.step,
        losses: Object.fromEntries(means),
        score: await evaluate?.(),
      };
      progress.history.push(record);
      progress.sums = {};
      // Of two equal epochs the later is kept: dev cannot tell them apart, and it has learned more.
      if (record.score !== undefined && record.score >= (progress.best?.score ?? -Infinity)) {
        progress.best = record;
        now.best = copyOf(parameters);
      }
      await options.onEpoch?.(record);
      await pause();
    }
    if (now.best) setWeights(parameters, now.best, 'the best epoch');
    return { steps: progress.step, history: progress.history, best: progress.best };
  } finally {
    await Promise.all([pass.dispose(), stepper.dispose()]);
  }
}
