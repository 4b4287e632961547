import type { Adapter } from '@ie-prompt/backbones';
import { checkSize, nested, normal, type Recipe } from './layer.js';

export interface PrefixOptions {
  /** 8 by default. */
  length?: number;
}

/** Small enough to disturb the pretrained model little, and large enough to tell the rows apart. */
const SPREAD = 0.1;

/** Trainable keys and values before those of the text, in every layer of the encoder. They take up no positions. */
export const prefix = (options: PrefixOptions = {}): Recipe<Adapter> => ({
  kind: 'prefix',
  options,
  build({ backbone: { attention, maxLength }, random }) {
    const { length = 8 } = options;
    checkSize("A prefix's length", length, maxLength);
    const rows = () => normal([length, attention.width], random, SPREAD);
    const layers = Array.from({ length: attention.layers }, () => ({ parameters: { keys: rows(), values: rows() } }));
    return {
      parameters: nested(Object.fromEntries(layers.entries())),
      prefix: { length, of: (layer) => Object.values(layers[layer].parameters).map(({ tensor }) => tensor) },
    };
  },
});
