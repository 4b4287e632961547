import { type BackboneOptions, loadBackbone } from '@ie-prompt/backbones';
import { type Example, sampleShots, splitByDocument } from '@ie-prompt/data';
import { InputError } from '@ie-prompt/data/errors';
import { createRandom } from '@ie-prompt/data/random';
import type { Precision } from '@ie-prompt/engine';
import { blame, hasCheckpoint, type LoopOptions, nameOf, runIn, type TrainResult } from '@ie-prompt/trainer';
import { createHash } from 'node:crypto';
import { openBundle, type SaveOptions } from '../bundle.js';
import type { Exported, ExportOptions } from '../export/export.js';
import { withinBudget } from '../models/batches.js';
import type { PredictOptions } from '../models/prompt-model.js';
import { labelsFor, noteOnStrangers, noteOnStrayWords, strangers } from './schema.js';
import { parseSettings, type TrainingSettings } from './settings.js';
import type { BuildContext, System, Task } from './task.js';

export interface PipelineOptions extends Omit<BackboneOptions, 'revision'> {
  /** Told of things that are no error but that change a score. By default they go to stderr. */
  onNote?: (note: string) => void;
}

export interface PipelineTrainOptions<E, Settings>
  extends PipelineOptions, Pick<LoopOptions, 'checkpoints' | 'log' | 'signal' | 'onStep' | 'onEpoch'> {
  /** Without it, a tenth of the documents is held out. */
  dev?: readonly E[];
  settings?: Partial<Settings>;
}

/** A short checksum of some examples, whatever their ids. */
export function digestOf(examples: readonly Example[]): string {
  const hash = createHash('sha256');
  for (const example of examples) hash.update(JSON.stringify({ ...example, id: undefined }));
  return hash.digest('hex').slice(0, 16);
}

/** With an id on each, so that messages name the user's example even after it is sampled or cut into sentences. */
const named = <E extends Example>(examples: readonly E[]) =>
  examples.map((example, index) => ({ ...example, id: nameOf(example, index) }));

/** Those that the run which is being resumed began with. */
async function formerDefaultsIn(
  { formerDefaults = {} }: { formerDefaults?: object },
  from: LoopOptions['checkpoints'],
) {
  if (!from?.resume || !hasCheckpoint(from.folder)) return {};
  const run: Record<string, unknown> = { ...formerDefaults, ...(await runIn(from.folder)) };
  return Object.fromEntries(Object.entries(formerDefaults).filter(([name, value]) => run[name] === value));
}

/** Dev examples that are scored between two looks at the signal to stop. */
const DEV_CHUNK = 128;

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
    const labels = labelsFor(task.kind, examples, settings);
    const stray = task.words && noteOnStrayWords(task.words.setting, settings, labels);
    if (stray) (options.onNote ?? console.warn)(stray);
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
    const former = await formerDefaultsIn(task, options.checkpoints);
    const settings = parseSettings(task.settings, { ...former, ...options.settings });
    const { seed, shots, maxDev, epochs, maxSteps, patience, batchSize, accumulate } = settings;
    const all = named(examples);
    const labels = labelsFor(task.kind, all, settings);
    const split = options.dev ? { train: all, dev: named(options.dev) } : splitByDocument(all, { fraction: 0.1, seed });
    if (split.dev.length === 0) throw new InputError('The dev data is empty. Leave it out to have some held out.');
    const units = task.forTraining(split.train);
    const train = shots ? sampleShots(units, { shots, seed }) : units;
    const dev = maxDev ? createRandom(seed, 'dev').shuffled(split.dev).slice(0, maxDev) : split.dev;
    strangers(dev, labels);

    const pipeline = await Pipeline.create(task, train, { ...options, settings: { ...settings, labels } });
    try {
      const { checkpoints, log, signal, onStep, onEpoch } = options;
      pipeline.#noteStrangers(dev);
      for (const example of dev) {
        signal?.throwIfAborted();
        await pipeline.preview(example).catch(blame(`${example.id} of the dev data`));
      }
      const identity = {
        ...settings,
        "the backbone's commit": pipeline.context.backbone.revision,
        'the training data': digestOf(train),
        'the dev data': digestOf(dev),
      };
      const defaults = { ...task.settings.safeParse({}).data, ...task.formerDefaults };
      pipeline.result = await pipeline.system.train(train, {
        ...{ seed, epochs, maxSteps, patience, batchSize, accumulate, log, signal, onStep, onEpoch },
        rehearse: true,
        checkpoints: checkpoints && { ...checkpoints, identity, defaults },
        async evaluate() {
          const predicted: E[] = [];
          for (const chunk of withinBudget(dev, DEV_CHUNK, () => 1)) {
            signal?.throwIfAborted();
            predicted.push(...(await pipeline.predict(chunk)));
          }
          return task.headline(task.score(dev, predicted));
        },
      });
      await pipeline.system.tune?.(dev);
      if (!settings.precision)
        await pipeline.choosePrecision(dev, pipeline.system.tune ? undefined : pipeline.result.best?.score);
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
    const { labels, state } = bundle.task;
    let settings;
    try {
      settings = parseSettings(task.settings, { ...task.formerDefaults, ...bundle.task.settings });
    } catch (cause) {
      const message = `${folder} has settings that this ${task.name} does not take. Upgrade it. ${(cause as Error).message}`;
      throw new InputError(message, { cause });
    }
    const context = { backbone: await bundle.loadBackbone(options), settings, labels, state: state as State };
    const system = await task.build(context);
    await bundle.restore(system.model);
    return new Pipeline(task, context, system, options);
  }

  /**
   * One result for each example, in order. Labels in the input are ignored. A message names an example by its id, or
   * else by its place, counted from `firstIndex` where these examples continue a stream.
   */
  async predict(
    examples: readonly E[],
    { precision = this.settings.precision, firstIndex = 0 }: PredictOptions & { firstIndex?: number } = {},
  ): Promise<E[]> {
    const inputs = examples.map((example) => this.#complete(example));
    const results = await this.system.predict(inputs, { precision }).catch(async (error: unknown) => {
      if (error instanceof InputError)
        for (const [i, input] of inputs.entries())
          await this.preview(input).catch(() => blame(nameOf(input, firstIndex + i))(error));
      throw error;
    });
    const wasCut = (i: number) => inputs[i] !== examples[i] && inputs[i].truncated;
    return results.map((result, i) => (wasCut(i) ? { ...result, truncated: true } : result));
  }

  /** Labelled lines for each prompt of an example. With `training`, as training on that example would see it. */
  preview(example: E, { training = false } = {}): Promise<Record<string, string>[]> {
    return this.system.preview(this.#complete(example), { training });
  }

  async evaluate(gold: readonly E[], options?: PredictOptions): Promise<Scores> {
    this.#noteStrangers(gold);
    return this.task.score(gold, await this.predict(gold, options));
  }

  /** Makes int8 the default precision if it costs at most half a point on `dev`. `exact` is the fp32 score, if known. */
  async choosePrecision(dev: readonly E[], exact?: number): Promise<void> {
    const scoreIn = async (precision: Precision) =>
      this.task.headline(this.task.score(dev, await this.predict(dev, { precision })));
    exact ??= await scoreIn('fp32');
    // Other devices compute in fp32 whatever is asked, and a model that scores nothing shows no cost.
    const measurable = this.system.model.device.name === 'cpu' && exact > 0;
    this.settings.precision = measurable && exact - (await scoreIn('int8')) <= 0.005 ? 'int8' : 'fp32';
  }

  save(folder: string, { overwrite }: Pick<SaveOptions, 'overwrite'> = {}): Promise<void> {
    const { settings, labels, state } = this.context;
    return this.system.model.save(folder, { overwrite, task: { name: this.task.name, settings, labels, state } });
  }

  /** Writes the model as ONNX. Its description says how the task makes a prompt's fields. */
  export(folder: string, options: Omit<ExportOptions, 'about'> = {}): Promise<Exported> {
    const { settings, state } = this.context;
    const about = { task: this.task.name, fields: this.task.fields, settings, state };
    return this.system.model.export(folder, { ...options, about });
  }

  dispose(): Promise<void> {
    return this.system.model.dispose();
  }

  #complete(example: E): E {
    return this.task.complete?.(example) ?? example;
  }

  #noteStrangers(gold: readonly E[]): void {
    const note = noteOnStrangers(gold, this.labels);
    if (note) (this.options.onNote ?? console.warn)(note);
  }
}
