import { InputError } from '@ie-prompt/data/errors';
import { dense, type Device, Parameter, type Parameters } from '@ie-prompt/engine';
import * as tf from '@tensorflow/tfjs-core';
import type { z } from 'zod';
import type { Checkpoint } from './checkpoint.js';
import type { Tokenizer } from './tokenizer.js';
import { checkWeights, type Shapes } from './weights.js';

export function parseConfig<Config>({ name, config }: Checkpoint, schema: z.ZodType<Config>): Config {
  const { data, error } = schema.safeParse(config);
  if (!error) return data;
  const [{ path, message }] = error.issues;
  throw new InputError(`config.json of ${name} has an unsupported "${path.join('.')}". ${message}.`);
}

/** What all pretrained models have. Their parameters keep the names that transformers gives them. */
export abstract class Backbone {
  readonly name: string;
  /** The hub's commit, where the model came from there. */
  readonly revision?: string;
  /** config.json, as it was read. */
  readonly configuration: unknown;
  readonly tokenizer: Tokenizer;
  readonly parameters: Parameters;
  /** The most tokens that a sequence may have. */
  abstract readonly maxLength: number;
  /** [vocabulary, width] */
  abstract readonly embeddings: Parameter;

  protected constructor(
    checkpoint: Checkpoint,
    shapes: Shapes,
    readonly device: Device,
  ) {
    ({ name: this.name, revision: this.revision, config: this.configuration, tokenizer: this.tokenizer } = checkpoint);
    checkWeights(checkpoint.name, checkpoint.weights, shapes);
    const entries = Object.entries(shapes).map(([name, shape]) => [
      name,
      new Parameter(shape, checkpoint.weights.get(name)!.data),
    ]);
    this.parameters = Object.fromEntries(entries) as Parameters;
  }

  get width(): number {
    return this.embeddings.shape[1];
  }

  /** [tokens] to [tokens, width] */
  embed(ids: tf.Tensor): tf.Tensor {
    return tf.gather(this.embeddings.tensor, ids);
  }

  protected weight(name: string): tf.Tensor {
    return this.parameters[name].tensor;
  }

  protected linear(name: string, x: tf.Tensor): tf.Tensor {
    return dense(x, this.weight(`${name}.weight`), this.parameters[`${name}.bias`]?.tensor);
  }
}
