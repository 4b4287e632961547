import type { Tensor } from '@tensorflow/tfjs-core';
import type { Parameter } from './parameter.js';

/** What a device offers to the function that it is tracing or running. */
export interface Run {
  read(parameter: Parameter): Tensor;
  assign(parameter: Parameter, value: Tensor): void;
  /** Two integers from which all dropout follows. Without them, dropout is off. */
  noise?: Tensor;
  /** How many places have drawn on the noise so far. */
  sites: number;
}

let current: Run | undefined;

export function currentRun(): Run {
  if (!current) throw new Error('Parameters and dropout can be used only inside a layer, a loss or a program.');
  return current;
}

export function during<T>(run: Run, action: () => T): T {
  current = run;
  try {
    return action();
  } finally {
    current = undefined;
  }
}

/**
 * Gives a parameter a new value when the program has run. The value is written over the old one, so the program may
 * read the parameter only on the way to that value.
 */
export const assign = (parameter: Parameter, value: Tensor) => currentRun().assign(parameter, value);
