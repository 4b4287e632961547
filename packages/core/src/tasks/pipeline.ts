import { type BackboneOptions, loadBackbone } from '@ie-prompt/backbones';
import { checkSpellings, type Example, labelsOf, sampleShots, splitByDocument } from '@ie-prompt/data';
import { InputError } from '@ie-prompt/data/errors';
import { createRandom } from '@ie-prompt/data/random';
import type { LoopOptions, TrainResult } from '@ie-prompt/trainer';
import { createHash } from 'node:crypto';
import { openBundle, type SaveOptions } from '../bundle.js';
import type { PredictOptions } from '../models/prompt-model.js';
import { parseSettings, type TrainingSettings } from './settings.js';
import type { BuildContext, System, Task } from './task.js';

export interface PipelineOptions extends Omit<BackboneOptions, 'revision'> {
  /** Told of things that are no error but that change a score. By default they go to stderr. */
  onNote?: (note: string) => void;
}

export interface PipelineTrainOptions<E, Settings>
  extends PipelineOptions, Pick<LoopOptions, 'checkpoints' | 'signal' | 'onStep' | 'onEpoch'> {
  /** Without it, a tenth of the documents is held out. */
  dev?: readonly E[];
  settings?: Partial<Settings>;
}

const digest = (examples: readonly unknown[]) =>
  examples
    .reduce(
      (hash: ReturnType<typeof createHash>, example) => hash.update(JSON.stringify(example)),
      createHash('sha256'),
    )
    .digest('hex')
    .slice(0, 16);

/** The types of `examples` that a model with `labels` cannot predict. One that is only spelt otherwise is an error. */
function strangers(examples: readonly Example[], labels: string[]): string[] {
  const types = labelsOf(examples);
  checkSpellings([...labels, ...types]);
  return types.filter((type) => !labels.includes(type));
}

/** A task's model, from examples to examples. */
export class Pipeline<
  E extends Example = Example,
  Settings extends TrainingSettings = TrainingSettings,
  State = unknown,
  Scores = unknown,
> {
  readonly settings: Settings;
  readonly labels: string[];
  /** Set on a pipeline that has just been trained. */
  result?: TrainResult;

  private constructor(
    readonly task: Task<E, Settings, State, Scores>,
    private readonly context: BuildContext<Settings, State>,
    readonly system: System<E>,
    private readonly options: PipelineOptions,
  ) {
    ({ settings: this.settings, labels: this.labels } = context);
  }

  /** Builds an untrained model for some training examples. */
  static async create<E extends Example, Settings extends TrainingSettings, State, Scores>(
    task: Task<E, Settings, State, Scores>,
    examples: readonly E[],
    options: PipelineOptions & { settings?: Partial<Settings> } = {},
  ) {
    const settings = parseSettings(task.settings, options.settings ?? {});
    const labels = settings.labels ?? labelsOf(examples);
    if (labels.length === 0)
      throw new InputError(`The training data has no ${task.kind}. Check that its labels were exported.`);
    const [stranger] = strangers(examples, labels);
    if (stranger) throw new InputError(`The training data has the type "${stranger}". Add it to the setting "labels".`);
    const state = (await task.prepare?.(task.forTraining(examples), { settings, labels })) as State;
    const context = { backbone: await loadBackbone(settings.backbone, options), settings, labels, state };
    return new Pipeline(task, context, await task.build(context), options);
  }

  /** Builds and tunes a model. It ends with the weights of its best epoch on dev. */
  static async train<E extends Example, Settings extends TrainingSettings, State, Scores>(
    task: Task<E, Settings, State, Scores>,
    examples: readonly E[],
    options: PipelineTrainOptions<E, Settings> = {},
  ) {
    const settings = parseSettings(task.settings, options.settings ?? {});
    const { seed, shots, maxDev, epochs, maxSteps, patience, batchSize, accumulate } = settings;
    const all = task.forTraining(examples);
    const split = options.dev ? { train: all, dev: options.dev } : splitByDocument(all, { fraction: 0.1, seed });
    const train = shots ? sampleShots(split.train, { shots, seed }) : split.train;
    const dev = maxDev ? createRandom(seed, 'dev').shuffled(split.dev).slice(0, maxDev) : split.dev;
    const labels = settings.labels ?? (all.length > 0 ? labelsOf(all) : []);
    strangers(dev, labels);

    const pipeline = await Pipeline.create(task, train, {
      ...options,
      settings: labels.length > 0 ? { ...settings, labels } : settings,
    });
    try {
      pipeline.#noteStrangers(dev);
      const { checkpoints, signal, onStep, onEpoch } = options;
      const identity = { ...settings, 'the training data': digest(train), 'the dev data': digest(dev) };
      pipeline.result = await pipeline.system.train(train, {
        ...{ seed, epochs, maxSteps, patience, batchSize, accumulate, signal, onStep, onEpoch },
        checkpoints: checkpoints && { ...checkpoints, identity },
        evaluate: async () => task.headline(task.score(dev, await pipeline.predict(dev))),
      });
      await pipeline.system.tune?.(dev);
      return pipeline;
    } catch (error) {
      await pipeline.dispose();
      throw error;
    }
  }

  static async load<E extends Example, Settings extends TrainingSettings, State, Scores>(
    task: Task<E, Settings, State, Scores>,
    folder: string,
    options: PipelineOptions = {},
  ) {
    const bundle = await openBundle(folder);
    if (bundle.task?.name !== task.name)
      throw new InputError(`${folder} holds a ${bundle.task?.name ?? bundle.kind} model, not a ${task.name} model.`);
    const { labels, settings, state } = bundle.task;
    const context = {
      backbone: await bundle.loadBackbone(options),
      settings: parseSettings(task.settings, settings),
      labels,
      state: state as State,
    };
    const system = await task.build(context);
    await bundle.restore(system.model);
    return new Pipeline(task, context, system, options);
  }

  /** One result for each example, in order. Labels in the input are ignored. */
  predict(examples: readonly E[], { precision = this.settings.precision }: PredictOptions = {}): Promise<E[]> {
    return this.system.predict(examples, { precision });
  }

  async evaluate(gold: readonly E[], options?: PredictOptions): Promise<Scores> {
    this.#noteStrangers(gold);
    return this.task.score(gold, await this.predict(gold, options));
  }

  save(folder: string, { overwrite }: Pick<SaveOptions, 'overwrite'> = {}): Promise<void> {
    const { settings, labels, state } = this.context;
    return this.system.model.save(folder, { overwrite, task: { name: this.task.name, settings, labels, state } });
  }

  dispose(): Promise<void> {
    return this.system.model.dispose();
  }

  #noteStrangers(gold: readonly E[]): void {
    const types = strangers(gold, this.labels);
    if (types.length > 0)
      (this.options.onNote ?? console.warn)(`Not in the training data, and so scored as misses: ${types.join(', ')}.`);
  }
}
