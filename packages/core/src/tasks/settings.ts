import { InputError } from '@ie-prompt/data/errors';
import { adamW, type Optimizer } from '@ie-prompt/trainer';
import { z } from 'zod';
import { TUNINGS } from '../models/prompt-model.js';

const count = z.int().positive();
const amount = z.number().nonnegative();

export interface Defaults {
  backbone: string;
  epochs: number;
  batchSize: number;
  /** For the backbone and the verbalizer. */
  rate: number;
  weightDecay: number;
  /** For soft tokens, added tokens and their encoders. */
  promptRate: number;
  promptWeightDecay: number;
}

/** The settings that every task has, with this task's defaults. */
export const trainingSettings = (defaults: Defaults) =>
  z.strictObject({
    backbone: z.string().min(1).default(defaults.backbone),
    tune: z.enum(TUNINGS).default('full'),
    epochs: count.default(defaults.epochs),
    maxSteps: count.optional(),
    patience: count.optional(),
    batchSize: count.default(defaults.batchSize),
    accumulate: count.default(1),
    rate: amount.default(defaults.rate),
    weightDecay: amount.default(defaults.weightDecay),
    promptRate: amount.default(defaults.promptRate),
    promptWeightDecay: amount.default(defaults.promptWeightDecay),
    warmup: amount.max(1).default(0.1),
    clip: amount.default(1),
    maxLength: count.optional(),
    seed: z.int().default(0),
    /** Trains on this many examples of each type. */
    shots: count.optional(),
    /** Scores each epoch on a seeded sample of this many dev examples. */
    maxDev: count.optional(),
    /** The schema. By default, the types of the training data. */
    labels: z.array(z.string().min(1)).min(1).optional(),
    /** Of prediction, unless a call asks for another. */
    precision: z.enum(['fp32', 'int8']).default('fp32'),
  });

export type TrainingSettings = z.infer<ReturnType<typeof trainingSettings>>;

/** AdamW with the two rates of the settings. */
export const optimizerFor = ({
  rate,
  weightDecay,
  promptRate,
  promptWeightDecay,
  warmup,
  clip,
}: TrainingSettings): Optimizer =>
  adamW({
    rate,
    weightDecay,
    warmup,
    clip,
    groups: { 'prompt.': { rate: promptRate, weightDecay: promptWeightDecay } },
  });

export function parseSettings<Settings>(schema: z.ZodType<Settings>, given: unknown): Settings {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  const [issue] = error.issues;
  if (issue.code !== 'unrecognized_keys')
    throw new InputError(`The setting "${issue.path.join('.')}" is wrong. ${issue.message}.`);
  const known =
    schema instanceof z.ZodObject && issue.path.length === 0
      ? ` There are: ${Object.keys(schema.shape).join(', ')}.`
      : '';
  throw new InputError(`There is no setting "${[...issue.path, issue.keys[0]].join('.')}".${known}`);
}
