import type { Tensor } from '@tensorflow/tfjs-core';
import type { Tensors } from '../feeds.js';
import type { Precision } from '../graph/graph.js';
import type { Parameter } from '../parameter.js';

export interface Result {
  data: Float32Array;
  shape: number[];
}

export interface ProgramOptions {
  /** The function takes gradients, and trainable parameters change between its runs. */
  training?: boolean;
  precision?: Precision;
  /** It runs in turns with another program, whose idle threads spin for a while. So it takes half of the threads. */
  secondary?: boolean;
}

/** A function of tensors, ready to run on a device. */
export interface Program<Feeds, Name extends string> {
  /**
   * With a `seed`, dropout is on and follows from it. `into` offers an array for every result, of exactly its shape,
   * which saves a device that can use it a copy.
   */
  run(feeds: Feeds, seed?: (number | string)[], into?: Record<Name, Result>): Promise<Record<Name, Result>>;
  /** Frees what the program holds on the device. It may be run again afterwards. */
  dispose(): Promise<void>;
}

/** New values for some parameters of one shape, each element from the same element of the old ones and of `read`. */
export type Rule = (written: Tensor[], read: Tensor[], scalars: Tensor[]) => Tensor[];

export interface Updater {
  apply(written: Parameter[], read: Parameter[], scalars: number[]): Promise<void>;
  dispose(): Promise<void>;
}

export interface Device {
  readonly name: string;
  program<Feeds, Name extends string>(
    fn: (inputs: Tensors<Feeds>) => Record<Name, Tensor>,
    options?: ProgramOptions,
  ): Program<Feeds, Name>;
  /** An element-wise rule that changes parameters in place, such as an optimizer's. */
  updater(rule: Rule): Updater;
}
