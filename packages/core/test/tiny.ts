import { expect, onTestFinished } from 'vitest';
import { fixture } from '../../backbones/test/scratch.js';
import { Cloze, field, loadBackbone, mask, Pipeline, sep, soft, template, verbalizer } from '../src/index.js';

export const quiet = { threads: 1, onNote() {} };

/** Disposes of a model when the current test ends. */
export async function owned<Model extends { dispose(): Promise<void> }>(making: Promise<Model>): Promise<Model> {
  const model = await making;
  onTestFinished(() => model.dispose());
  return model;
}

export const deals = {
  template: template`${field('text', { truncate: 'end' })}${sep}${soft(2)} ${field('head')}${mask} ${field('tail')}`,
  verbalizer: verbalizer({ founded: ['founded', 'started'], acquired: 'bought', none: 'and' }),
};

export const dealExamples = [
  { text: 'Acme bought Initech.', head: 'Acme', tail: 'Initech', label: 'acquired' },
  { text: 'Ida started Acme in a shed, long ago.', head: 'Ida', tail: 'Acme', label: 'founded' },
  { text: 'Ida met Bo.', head: 'Ida', tail: 'Bo', label: 'none' },
  { text: '', head: 'Bo', tail: 'Acme', label: 'none' },
] as const;

export const tinyCloze = async (definition = {}, backbone = fixture('roberta')) =>
  owned(Cloze.create(await loadBackbone(backbone, quiet), { ...deals, ...definition }));

export const tinyBackbone = ({ kind }) => fixture(kind === 'events' ? 't5' : 'roberta');

/** A task's model before any training. */
export const untrained = (task, examples, settings = {}) =>
  owned(Pipeline.create(task, examples, { ...quiet, settings: { backbone: tinyBackbone(task), ...settings } }));

/** Equal, but for the last digits of numbers. */
export function expectClose(found, expected, digits = 4) {
  const near = (_, value) => (typeof value === 'number' ? expect.closeTo(value, digits) : value);
  expect(JSON.parse(JSON.stringify(found))).toEqual(JSON.parse(JSON.stringify(expected), near));
}
