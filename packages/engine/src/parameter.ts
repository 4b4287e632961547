import { keep, tensor, type Tensor, util } from '@tensorflow/tfjs-core';
import { currentRun } from './run.js';

/** A weight. It lives outside TF.js, so it has no global name, and any device can use it. */
export class Parameter {
  trainable = true;
  /** Counts changes, so that a graph with the old values built in is compiled anew. */
  version = 0;
  #data: Float32Array;
  #resident?: Tensor;
  #residentIsNewer = false;

  constructor(
    readonly shape: number[],
    data: Float32Array = new Float32Array(util.sizeFromShape(shape)),
  ) {
    if (data.length !== util.sizeFromShape(shape))
      throw new Error(`${data.length} values do not fill a parameter of shape [${shape.join(', ')}].`);
    this.#data = data;
  }

  /** The values as a tensor, inside the function of a program. */
  get tensor(): Tensor {
    return currentRun().read(this);
  }

  /** The values, to read. Change them with `set`. */
  get data(): Float32Array {
    if (this.#residentIsNewer) this.#data.set(this.#resident!.dataSync());
    this.#residentIsNewer = false;
    return this.#data;
  }

  set(values: ArrayLike<number>): void {
    this.#residentIsNewer = false;
    this.release();
    this.#data.set(values);
    this.version++;
  }

  /** For eager devices: the copy that stays on the device between steps. */
  get resident(): Tensor {
    return (this.#resident ??= keep(tensor(this.#data, this.shape)));
  }

  set resident(values: Tensor) {
    this.#resident?.dispose();
    this.#resident = keep(values);
    this.#residentIsNewer = true;
    this.version++;
  }

  /** Frees the device's copy. The values stay. */
  release(): void {
    this.#data = this.data;
    this.#resident?.dispose();
    this.#resident = undefined;
  }
}

/** Parameters by name. */
export type Parameters = Record<string, Parameter>;
