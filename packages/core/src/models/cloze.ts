import { type Backbone, Encoder } from '@ie-prompt/backbones';
import { InputError } from '@ie-prompt/data/errors';
import { createRandom } from '@ie-prompt/data/random';
import { floats, ints, Parameter, type Tensors } from '@ie-prompt/engine';
import type { Layer, Verbalizer } from '@ie-prompt/layers';
import { IGNORED, maskedTokenLoss, multiLabelLoss, verbalizerLoss } from '@ie-prompt/losses';
import { chooseLabels, tuneFallback } from '@ie-prompt/metrics';
import { type Fields, fill, type Filled, type Template } from '@ie-prompt/templates';
import * as tf from '@tensorflow/tfjs-core';
import { loadModel, type LoadOptions } from '../bundle.js';
import { inChunks, withinBudget } from './batches.js';
import { separately, type Sequence, sharing } from './cloze-sequences.js';
import {
  ByPrecision,
  type Losses,
  type ModelDefinition,
  type PredictOptions,
  PromptModel,
  weighted,
} from './prompt-model.js';
import { Prompt } from './prompt.js';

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
const BATCH_TOKENS = 2048;
/** With sharing, questions that differ by less than this cut a long context at the same place. */
const QUESTION_STEP = 32;

function checkTemplate({ template: { parts }, shared, masked }: ClozeDefinition<string, string, string>) {
  const kinds = parts.map(({ kind }) => kind);
  const masks = kinds.filter((kind) => kind === 'mask').length;
  if (masks !== 1)
    throw new InputError(`The template has ${masks} masks, and its verbalizer reads one. Use \${mask} once.`);
  if (shared && !kinds.slice(0, kinds.indexOf('mask')).includes('sep'))
    throw new InputError('To share a context, the template needs a ${sep} after it and before the mask.');
  if (masked?.parts.some(({ kind }) => kind === 'mask'))
    throw new InputError('The masked template has a ${mask}. Mark the pieces of its fields as masked instead.');
  for (const part of parts)
    if (part.kind === 'field' && ['label', 'masked'].includes(part.name))
      throw new InputError(`A field cannot be named "${part.name}": examples use that name for training.`);
}

/** An encoder that fills in a mask, and a verbalizer that reads a label from it. */
export class Cloze<
  Name extends string = string,
  Label extends string = string,
  Masked extends string = never,
> extends PromptModel<Name> {
  readonly kind = 'cloze';
  readonly labels: readonly Label[];
  declare readonly backbone: Encoder;
  declare readonly definition: ClozeDefinition<Name, Label, Masked>;

  protected readonly compiled = new ByPrecision((precision) =>
    this.device.program<ReturnType<Cloze['pack']>, 'probabilities'>(
      (inputs) => {
        const scores = this.verbalizer.apply(this.#encode(inputs));
        return { probabilities: this.definition.multiLabel ? tf.sigmoid(scores) : tf.softmax(scores) };
      },
      { precision },
    ),
  );

  private constructor(
    backbone: Encoder,
    definition: ClozeDefinition<Name, Label, Masked>,
    private readonly prompt: Prompt,
    private readonly verbalizer: Layer,
    /** With `multiLabel`: the probability above which the best label is chosen when none passes 0.5. */
    private readonly fallback = Object.assign(new Parameter([], Float32Array.of(0.4)), { trainable: false }),
  ) {
    super(backbone, definition, {
      prompt,
      verbalizer,
      thresholds: definition.multiLabel ? { parameters: { fallback } } : undefined,
    });
    this.labels = definition.verbalizer.labels;
  }

  static async create<Name extends string, Label extends string, Masked extends string = never>(
    backbone: Backbone,
    definition: ClozeDefinition<Name, Label, Masked>,
  ): Promise<Cloze<Name, Label, Masked>> {
    if (!(backbone instanceof Encoder))
      throw new InputError(`A cloze model needs an encoder such as RoBERTa, and ${backbone.name} is none.`);
    checkTemplate(definition);
    const { template, masked, verbalizer, seed = 0 } = definition;
    const prompt = await Prompt.create(backbone, masked ? [template, masked] : [template], definition);
    return new Cloze(
      backbone,
      definition,
      prompt,
      await verbalizer.build({ backbone, random: createRandom(seed, 'verbalizer') }),
    );
  }

  /** Opens a bundle. Give the `definition` again to get its types, its losses and any layers of your own. */
  static load<Name extends string = string, Label extends string = string, Masked extends string = never>(
    folder: string,
    options: LoadOptions<ClozeDefinition<Name, Label, Masked>> = {},
  ): Promise<Cloze<Name, Label, Masked>> {
    return loadModel(folder, 'cloze', (backbone, definition) => Cloze.create(backbone, definition), options);
  }

  override fill(inputs: readonly Fields<Name>[]): Promise<Filled[]> {
    const { template, shared } = this.definition;
    return fill(template, inputs, this.backbone.tokenizer, {
      maxLength: this.maxLength,
      step: shared ? QUESTION_STEP : 1,
    });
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
    const read = this.#encode(packed);
    const states = tf.gather(read, answers);
    const hidden = { targets: masked.targets, scores: this.backbone.scores(tf.gather(read, masked.rows)) };
    const standard: Losses<ClozeOutputs> = {
      label: { of: ({ scores, labels }) => (multiLabel ? multiLabelLoss : verbalizerLoss)(scores, labels) },
      masked: {
        weight: this.definition.masked ? 1 : 0,
        of: ({ masked }) => maskedTokenLoss(masked.scores, masked.targets),
      },
    };
    return weighted(losses ?? standard, { scores: this.verbalizer.apply(states), labels, states, masked: hidden });
  }

  private pack(sequences: Sequence[]) {
    return {
      prompt: this.prompt.feeds(sequences.flatMap(({ slots }) => slots)),
      layout: this.backbone.layout(sequences),
    };
  }

  #encode({ prompt, layout }: Tensors<ReturnType<Cloze['pack']>>): tf.Tensor {
    return this.backbone.encode(this.prompt.embed(prompt), layout);
  }

  #sequences(filled: Filled[]): Sequence[] {
    if (filled.some(({ slots }) => slots.some(({ hidden }) => hidden !== undefined)))
      throw new InputError(
        'A masked piece belongs in the fields of the `masked` template, not in those of `template`.',
      );
    return (this.definition.shared ? sharing : separately)(filled.map(({ slots }) => slots));
  }

  async #fillMasked(examples: readonly { masked?: Fields<Masked> }[]): Promise<Filled[]> {
    const inputs = examples.flatMap(({ masked }) => (masked ? [masked] : []));
    const { masked } = this.definition;
    return masked ? fill(masked, inputs, this.backbone.tokenizer, { maxLength: this.maxLength }) : [];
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
