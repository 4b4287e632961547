import type { Backbone } from '@ie-prompt/backbones';
import type { Device, Parameters, Tensors } from '@ie-prompt/engine';
import type { Tensor } from '@tensorflow/tfjs-core';

/** Anything that `train` can tune. */
export interface Trainable<Example, Feeds = unknown> {
  readonly device: Device;
  readonly parameters: Parameters;
  /** Lets training estimate the memory that a batch needs. */
  readonly backbone?: Backbone;
  /** Turns examples into numbers. It may be called more than once for a batch. */
  batch(examples: readonly Example[]): Promise<Feeds>;
  /** Each loss of a batch, as a scalar. Training lowers their weighted sum. */
  losses(inputs: Tensors<Feeds>): Record<string, { value: Tensor; weight: number }>;
  /** How good the model is on held-out examples. Higher is better. */
  evaluate?(examples: readonly Example[]): Promise<number>;
}
