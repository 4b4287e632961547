import type { Parameters } from '@ie-prompt/engine';
import type { Tensor } from '@tensorflow/tfjs-core';

/** One of a backbone's dense layers. It uses its own weight unless it is given another. */
export type Dense = (x: Tensor, weight?: Tensor) => Tensor;

/** A change to the inside of a backbone, which leaves the pretrained weights as they are. */
export interface Adapter {
  parameters: Parameters;
  /** What stands in place of the dense layer `name`. Without `training`, no gradient will be asked for. */
  linear?(name: string, layer: Dense, training: boolean): Dense;
  /** Keys and values, both [length, attention width], that every token attends to in a layer of the encoder. */
  prefix?: { length: number; of(layer: number): Tensor[] };
  /** Frees what it keeps on the device beside its parameters. */
  release?(): void;
}
