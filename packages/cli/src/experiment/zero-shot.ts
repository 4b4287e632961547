/** Training on some types, and scoring on the others. */
import { type Example, InputError, labelsOf, Pipeline, type PipelineOptions } from '@ie-prompt/core';
import { countTypes, typesOf } from '@ie-prompt/data';

/** The `count` commonest types of the training data. */
export function commonestTypes(train: readonly Example[], count: number): string[] {
  const types = labelsOf(train);
  if (types.length <= count)
    throw new InputError(`This experiment needs more than ${count} types, and the training data has ${types.length}.`);
  const counts = countTypes(train);
  return types.sort((a, b) => counts.get(b)! - counts.get(a)!).slice(0, count);
}

/** An example with another type is left out whole. Without its label, it would teach that there is nothing to find. */
export const onlyWith = (examples: readonly Example[], seen: string[]) =>
  examples.filter((example) => typesOf(example).every((type) => seen.includes(type)));

/** The trained weights under a wider schema. Of a new type the model is told only the name. */
export async function widened(trained: Pipeline, train: Example[], labels: string[], options: PipelineOptions) {
  const wide = await Pipeline.create(trained.task, train, { ...options, settings: { ...trained.settings, labels } });
  for (const [name, parameter] of Object.entries(wide.system.model.parameters)) {
    const { data } = trained.system.model.parameters[name];
    if (data.length !== parameter.data.length)
      throw new InputError(`${trained.task.name} has weights for each label, so it cannot take on new ones.`);
    parameter.set(data);
  }
  return wide;
}
