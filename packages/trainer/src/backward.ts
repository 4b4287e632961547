import { assign, type Feed, floats, gradients, Parameter, type Parameters, type Precision } from '@ie-prompt/engine';
import * as tf from '@tensorflow/tfjs-core';
import type { Trainable } from './trainable.js';

export interface Backward<Example> {
  /** The gradient of each trainable parameter, after `run`. */
  gradients: Parameters;
  /** The mean losses of some batches, their weighted total, and the norm of its gradient. A `seed` turns dropout on. */
  run(
    batches: (readonly Example[])[],
    seed?: (number | string)[],
  ): Promise<{ loss: number; losses: Record<string, number>; norm: number }>;
  dispose(): Promise<void>;
}

export const trainableIn = (parameters: Parameters): Parameters =>
  Object.fromEntries(Object.entries(parameters).filter(([, { trainable }]) => trainable));

/** Each row times itself, which reads it once. One long sum in float32 would also lose digits. */
function squaredNorm(x: tf.Tensor) {
  const rows = tf.reshape(x, [-1, 1, x.shape.at(-1) ?? 1]);
  return tf.sum(tf.matMul(rows, rows, false, true));
}

/** The forward and backward pass of a model. With `accumulate`, a run may have several batches. */
export function backward<Example, Feeds>(
  model: Trainable<Example, Feeds>,
  accumulate = false,
  precision?: Precision,
): Backward<Example> {
  const trainable = Object.entries(trainableIn(model.parameters));
  const stores = new Map(trainable.map(([, parameter]) => [parameter, new Parameter(parameter.shape)]));

  const program = model.device.program<{ batch: Feeds; share: Feed; carry: Feed }, string>(
    ({ batch, share, carry }) => {
      const kept: Record<string, tf.Tensor> = {};
      const total = () => {
        const terms = Object.entries(model.losses(batch)).map(([name, { value, weight }]) => {
          if (value.rank !== 0)
            throw new Error(`The loss "${name}" has the shape [${value.shape.join()}]. Reduce it to a scalar.`);
          return tf.mul((kept[`loss ${name}`] = tf.keep(tf.clone(value))), weight);
        });
        return tf.mul((kept.total = tf.keep(tf.addN(terms))), share);
      };
      const found = gradients(total, [...stores.keys()]);
      for (const parameter of stores.keys())
        if (!found.has(parameter)) found.set(parameter, tf.zerosLike(parameter.tensor));
      const squares = [...found].map(([parameter, gradient]) => {
        const store = stores.get(parameter)!;
        const sum = accumulate ? tf.add(tf.mul(store.tensor, carry), gradient) : gradient;
        assign(store, sum);
        return squaredNorm(sum);
      });
      const outputs = Object.fromEntries(Object.entries(kept).map(([name, value]) => [name, tf.clone(value)]));
      tf.dispose(kept);
      return { ...outputs, squares: tf.stack(squares) };
    },
    { training: true, precision },
  );

  return {
    gradients: Object.fromEntries(trainable.map(([name, parameter]) => [name, stores.get(parameter)!])),
    async run(batches, seed) {
      const count = batches.reduce((sum, { length }) => sum + length, 0);
      const result = { loss: 0, losses: {} as Record<string, number>, norm: 0 };
      for (const [i, examples] of batches.entries()) {
        const share = examples.length / count;
        const feeds = { batch: await model.batch(examples), share: floats([share]), carry: floats([i > 0 ? 1 : 0]) };
        const { total, squares, ...losses } = await program.run(feeds, seed && [...seed, i]);
        for (const [key, { data }] of Object.entries(losses)) {
          const name = key.slice('loss '.length);
          result.losses[name] = (result.losses[name] ?? 0) + share * data[0];
        }
        result.loss += share * total.data[0];
        result.norm = Math.sqrt(squares.data.reduce((a, b) => a + b));
      }
      return result;
    },
    async dispose() {
      for (const store of stores.values()) store.release();
      await program.dispose();
    },
  };
}
