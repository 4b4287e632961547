import { Pipeline, type Task } from '@ie-prompt/core';
import { print } from '../print.js';
import { type ExportFlags, pipelineOptions } from './flags.js';

export async function exportModel(task: Task, folder: string, flags: ExportFlags): Promise<void> {
  const { out, precision, overwrite } = flags;
  const pipeline = await Pipeline.load(task, folder, pipelineOptions(flags));
  const { files, difference } = await pipeline.export(out, { precision, overwrite }).finally(() => pipeline.dispose());
  await print(`Wrote ${files.join(', ')} to ${out}, in ${precision}.`);
  await print(
    `On sample inputs, its probabilities are within ${difference.toExponential(1)} of the model's in ${precision}.`,
  );
}
