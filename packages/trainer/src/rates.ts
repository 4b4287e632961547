/** The learning rates that suit what is trained. */
import type { Trainable } from './trainable.js';

/** The fewer parameters there are to tune, the further each has to move. `promptRate` suits vectors without an encoder. */
export const FROZEN_RATES = {
  lora: { rate: 1e-3, promptRate: 1e-2 },
  prompt: { rate: 3e-3, promptRate: 0.1 },
};
export const FULL_RATE = 2e-5;
const PREFIX_RATE = 3e-2;

/** The rate of each parameter, by its name, where the optimizer is given none. */
export function defaultRates({ backbone, parameters }: Pick<Trainable<never>, 'backbone' | 'parameters'>) {
  if (!backbone || Object.values(backbone.parameters).some(({ trainable }) => trainable)) return () => FULL_RATE;
  const { rate, promptRate } = FROZEN_RATES[backbone.adapters.has('lora') ? 'lora' : 'prompt'];
  const hasEncoder = Object.keys(parameters).some((name) => name.startsWith('prompt.encoder.'));
  return (name: string) => {
    if (name.startsWith('adapters.prefix.')) return PREFIX_RATE;
    return name === 'prompt.tokens' || (name === 'prompt.soft' && !hasEncoder) ? promptRate : rate;
  };
}
