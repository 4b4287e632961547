import { type Backbone, Encoder, T5 } from '@ie-prompt/backbones';
import { InputError } from '@ie-prompt/data/errors';
import { createRandom } from '@ie-prompt/data/random';
import { floats, ints, Parameter, type Tensors } from '@ie-prompt/engine';
import type { Layer, Verbalizer } from '@ie-prompt/layers';
import { IGNORED, maskedTokenLoss, multiLabelLoss, verbalizerLoss } from '@ie-prompt/losses';
import { chooseLabels, tuneFallback } from '@ie-prompt/metrics';
import { type Fields, type Filled, type Template } from '@ie-prompt/templates';
import * as tf from '@tensorflow/tfjs-core';
import { loadModel, type LoadOptions } from '../bundle.js';
import { loadPeft } from '../peft/read.js';
import { inChunks, withinBudget } from './batches.js';
import { type Reader, readerFor } from './cloze-reader.js';
import { separately, type Sequence } from './cloze-sequences.js';
import {
  ByPrecision,
  type Losses,
  type ModelDefinition,
  type PredictOptions,
  PromptModel,
  weighted,
} from './prompt-model.js';
import { Prompt } from './prompt.js';
import { adapted } from './tuning.js';

/** What the losses of a cloze model are computed from. */
export interface ClozeOutputs {
  /** [examples, labels] */
  scores: tf.Tensor;
  /** [examples, labels], with a 1 for each right label. */
  labels: tf.Tensor;
  /** The final state of each example's mask, [examples, width]. */
  states: tf.Tensor;
  /** From the `masked` template: scores [hidden tokens, vocabulary], and the ids that were hidden. */
  masked: { scores: tf.Tensor; targets: tf.Tensor };
}

export interface ClozeDefinition<
  Name extends string,
  Label extends string,
  Masked extends string = never,
> extends ModelDefinition<Name> {
  verbalizer: Verbalizer<Label>;
  /** A sigmoid for each label in place of one softmax, so that an example can have several labels, or none. */
  multiLabel?: boolean;
  /** Keeps an offset for each label's score, which `calibrate` sets. */
  calibrated?: boolean;
  /** Inputs that are equal up to the template's first `sep` share one pass over that part. */
  shared?: boolean;
  /** A second template, for training only. The model predicts the `masked` pieces in its fields. */
  masked?: Template<Masked>;
  /** By default, the cross-entropy of the labels, and that of the masked tokens where there are any. */
  losses?: Losses<ClozeOutputs>;
}

export type ClozeExample<Name extends string, Label extends string, Masked extends string = never> = Fields<Name> & {
  label: Label | readonly Label[];
  /** The fields of the `masked` template, where this example takes part in that pass. */
  masked?: Fields<Masked>;
};

export interface ClozePrediction<Label extends string> {
  /** The likeliest label, and its probability. */
  label: Label;
  score: number;
  /** With `multiLabel`, those that pass the thresholds. Otherwise, `label` alone. */
  labels: Label[];
  scores: Record<Label, number>;
  truncated: boolean;
}

/** Tokens in one pass at prediction. */
const BATCH_TOKENS = 1024;
/** With sharing, questions that differ by less than this cut a long context at the same place. */
const QUESTION_STEP = 32;

const fixed = (parameter: Parameter) => Object.assign(parameter, { trainable: false });

function checkDefinition(definition: ClozeDefinition<string, string, string>, needsMask: boolean) {
  const { template, shared, masked, verbalizer, calibrated, multiLabel } = definition;
  const { parts } = template;
  const kinds = parts.map(({ kind }) => kind);
  const masks = kinds.filter((kind) => kind === 'mask').length;
  if (masks > 1 || (masks === 0 && needsMask))
    throw new InputError(`The template has ${masks} masks, and its verbalizer reads one. Use \${mask} once.`);
  if (shared && !kinds.slice(0, kinds.indexOf('mask')).includes('sep'))
    throw new InputError('To share a context, the template needs a ${sep} after it and before the mask.');
  if (masked?.parts.some(({ kind }) => kind === 'mask'))
    throw new InputError('The masked template has a ${mask}. Mark the pieces of its fields as masked instead.');
  if (verbalizer.labels.length === 0) throw new InputError('The verbalizer has no labels. Give it at least one.');
  if (calibrated && multiLabel)
    throw new InputError('Calibration evens out labels that exclude each other. With multiLabel, use tuneThreshold.');
  for (const part of parts)
    if (part.kind === 'field' && ['label', 'masked'].includes(part.name))
      throw new InputError(`A field cannot be named "${part.name}": examples use that name for training.`);
}

/** A backbone that fills in a mask, and a verbalizer that reads a label from it. */
export class Cloze<
  Name extends string = string,
  Label extends string = string,
  Masked extends string = never,
> extends PromptModel<Name> {
  readonly kind = 'cloze';
  readonly labels: readonly Label[];
  declare readonly backbone: Encoder | T5;
  declare readonly definition: ClozeDefinition<Name, Label, Masked>;

  protected readonly compiled = new ByPrecision((precision) =>
    this.device.program<ReturnType<Cloze['pack']>, 'probabilities'>(
      (inputs) => {
        const scores = this.#scores(this.#encode(inputs));
        return { probabilities: this.definition.multiLabel ? tf.sigmoid(scores) : tf.softmax(scores) };
      },
      { precision },
    ),
  );

  private constructor(
    backbone: Backbone,
    definition: ClozeDefinition<Name, Label, Masked>,
    prompt: Prompt,
    private readonly reader: Reader,
    private readonly verbalizer: Layer,
    /** With `multiLabel`: the probability above which the best label is chosen when none passes 0.5. */
    private readonly fallback = fixed(new Parameter([], Float32Array.of(0.4))),
    private readonly offsets = fixed(new Parameter([definition.verbalizer.labels.length])),
  ) {
    super(backbone, definition, prompt, {
      verbalizer,
      calibration: definition.calibrated ? { parameters: { offsets } } : undefined,
      thresholds: definition.multiLabel ? { parameters: { fallback } } : undefined,
    });
    this.labels = definition.verbalizer.labels;
  }

  static async create<Name extends string, Label extends string, Masked extends string = never>(
    given: Backbone,
    definition: ClozeDefinition<Name, Label, Masked>,
  ): Promise<Cloze<Name, Label, Masked>> {
    if (!(given instanceof Encoder || given instanceof T5))
      throw new InputError(`A cloze model needs an encoder or a T5 from loadBackbone, and ${given.name} is none.`);
    checkDefinition(definition, given instanceof Encoder);
    const backbone = await adapted(given, definition);
    const reader = readerFor(backbone, definition);
    const { template, masked, verbalizer, seed = 0 } = definition;
    const prompt = await Prompt.create(backbone, masked ? [template, masked] : [template], definition);
    const layer = await verbalizer.build({ backbone, random: createRandom(seed, 'verbalizer') });
    return new Cloze(backbone, definition, prompt, reader, layer);
  }

  /** Opens a bundle. Give the `definition` again to get its types, its losses and any layers of your own. */
  static load<Name extends string = string, Label extends string = string, Masked extends string = never>(
    folder: string,
    options: LoadOptions<ClozeDefinition<Name, Label, Masked>> = {},
  ): Promise<Cloze<Name, Label, Masked>> {
    return loadModel(folder, 'cloze', (backbone, definition) => Cloze.create(backbone, definition), options);
  }

  /** As `create`, with the LoRA or soft prompt of the PEFT adapter in `folder` added. */
  static loadPeft<Name extends string, Label extends string, Masked extends string = never>(
    folder: string,
    backbone: Backbone,
    definition: ClozeDefinition<Name, Label, Masked>,
  ): Promise<Cloze<Name, Label, Masked>> {
    return loadPeft(folder, backbone, definition, (whole) => Cloze.create(backbone, whole));
  }

  override fill(inputs: readonly Fields<Name>[]): Promise<Filled[]> {
    const { template, shared } = this.definition;
    return this.fillIn(template, inputs, this.reader.tokenizer, shared ? QUESTION_STEP : 1);
  }

  /** The prompts of the masked pass, for the examples that take part in it. */
  async previewMasked(examples: readonly ClozeExample<Name, Label, Masked>[]) {
    return this.previewOf(await this.#fillMasked(examples));
  }

  async predict(inputs: readonly Fields<Name>[], options: PredictOptions = {}): Promise<ClozePrediction<Label>[]> {
    const program = this.compiled.get(options);
    const predictions: ClozePrediction<Label>[] = [];
    for (const chunk of inChunks(inputs)) {
      const [first, filled] = [predictions.length, await this.fill(chunk)];
      for (const sequences of withinBudget(this.#sequences(filled), BATCH_TOKENS, ({ slots }) => slots.length)) {
        const { data } = (await program.run(this.pack(sequences))).probabilities;
        for (const [row, input] of sequences.flatMap(({ askers }) => askers).entries()) {
          const probabilities = data.subarray(row * this.labels.length, (row + 1) * this.labels.length);
          predictions[first + input] = { ...this.#decide(probabilities), truncated: filled[input].cut.length > 0 };
        }
      }
    }
    return predictions;
  }

  /** The share of examples whose predicted labels are exactly theirs. */
  async evaluate(examples: readonly ClozeExample<Name, Label, Masked>[]): Promise<number> {
    const predictions = await this.predict(examples);
    const isRight = ({ label }: (typeof examples)[number], i: number) =>
      String([label].flat().sort()) === String(predictions[i].labels.sort());
    return examples.filter(isRight).length / examples.length;
  }

  /** With `multiLabel`: chooses the second threshold of DialogRE's rule. Give it dev data, never test data. */
  async tuneThreshold(dev: readonly ClozeExample<Name, string, Masked>[]): Promise<void> {
    const probabilities = (await this.predict(dev)).map(({ scores }) => this.labels.map((label) => scores[label]));
    // A label that the model lacks counts as a miss.
    const gold = dev.map(({ label }) => [label].flat().map((name) => this.labels.indexOf(name as Label)));
    this.fallback.set([tuneFallback(probabilities, gold)]);
  }

  /**
   * Takes away the lead that some labels have whatever the input, so that all have the same mean score on `inputs`.
   * Give unlabelled examples, or a few without content, such as `{ text: 'N/A' }`.
   */
  async calibrate(inputs: readonly Fields<Name>[]): Promise<void> {
    if (!this.definition.calibrated || inputs.length === 0)
      throw new InputError('Calibration needs `calibrated: true` in the definition, and at least one input.');
    this.offsets.set(this.labels.map(() => 0));
    const predictions = await this.predict(inputs);
    // A probability can round to 0, which has no logarithm.
    const total = (label: Label) => predictions.reduce((sum, { scores }) => sum + Math.log(scores[label] + 1e-45), 0);
    this.offsets.set(this.labels.map((label) => -total(label) / inputs.length));
  }

  async batch(examples: readonly ClozeExample<Name, Label, Masked>[]) {
    const asked = this.#sequences(await this.fill(examples));
    const masked = separately((await this.#fillMasked(examples)).map(({ slots }) => slots));
    const answers: number[] = [];
    asked.flatMap(({ askers }) => askers).forEach((example, row) => (answers[example] = row));
    const targets = masked.flatMap(({ slots, read }) => read.map((token) => slots[token].hidden!));
    // An axis cannot be empty, so a batch with nothing hidden gets one target that does not count.
    const rows = targets.length > 0 ? targets.map((_, i) => examples.length + i) : [0];
    return {
      packed: this.pack([...asked, ...masked]),
      answers: ints(answers, 'examples'),
      labels: floats(
        examples.flatMap(({ label }) => this.#hot([label].flat())),
        'examples',
        this.labels.length,
      ),
      masked: { rows: ints(rows, 'hidden'), targets: ints(targets.length > 0 ? targets : [IGNORED], 'hidden') },
    };
  }

  losses({ packed, answers, labels, masked }: Tensors<Awaited<ReturnType<Cloze['batch']>>>) {
    const { multiLabel, losses } = this.definition;
    const standard: Losses<ClozeOutputs> = {
      label: { of: ({ scores, labels }) => (multiLabel ? multiLabelLoss : verbalizerLoss)(scores, labels) },
      masked: {
        weight: this.definition.masked ? 1 : 0,
        of: ({ masked }) => maskedTokenLoss(masked.scores, masked.targets),
      },
    };
    return this.backbone.training(() => {
      const read = this.#encode(packed);
      const states = tf.gather(read, answers);
      const hidden = { targets: masked.targets, scores: this.backbone.scores(tf.gather(read, masked.rows)) };
      return weighted(losses ?? standard, { scores: this.#scores(states), labels, states, masked: hidden });
    });
  }

  private pack(sequences: Sequence[]) {
    return {
      prompt: this.prompt.feeds(sequences.flatMap(({ slots }) => slots)),
      layout: this.reader.layout(sequences),
    };
  }

  #encode({ prompt, layout }: Tensors<ReturnType<Cloze['pack']>>): tf.Tensor {
    return this.reader.states(this.prompt.embed(prompt), layout);
  }

  #scores(states: tf.Tensor): tf.Tensor {
    const scores = this.verbalizer.apply(states);
    return this.definition.calibrated ? tf.add(scores, this.offsets.tensor) : scores;
  }

  #sequences(filled: Filled[]): Sequence[] {
    if (filled.some(({ slots }) => slots.some(({ hidden }) => hidden !== undefined)))
      throw new InputError(
        'A masked piece belongs in the fields of the `masked` template, not in those of `template`.',
      );
    return this.reader.sequences(filled.map(({ slots }) => slots));
  }

  async #fillMasked(examples: readonly { masked?: Fields<Masked> }[]): Promise<Filled[]> {
    const inputs = examples.flatMap(({ masked }) => (masked ? [masked] : []));
    const { masked } = this.definition;
    return masked ? this.fillIn(masked, inputs, this.reader.tokenizer) : [];
  }

  #hot(given: unknown[]): number[] {
    const unknown = given.findIndex((label) => !this.labels.includes(label as Label));
    if (unknown >= 0 || (given.length === 0 && !this.definition.multiLabel))
      throw new InputError(
        `An example has the label ${JSON.stringify(given[unknown] ?? [])}. Use one of: ${this.labels.join(', ')}.`,
      );
    return this.labels.map((label) => Number(given.includes(label)));
  }

  #decide(probabilities: Float32Array) {
    const best = probabilities.indexOf(Math.max(...probabilities));
    const chosen = this.definition.multiLabel
      ? chooseLabels(probabilities, { fallback: this.fallback.data[0] })
      : [best];
    const scores = Object.fromEntries(this.labels.map((label, i) => [label, probabilities[i]])) as Record<
      Label,
      number
    >;
    return { label: this.labels[best], score: probabilities[best], labels: chosen.map((i) => this.labels[i]), scores };
  }
}
