import { collect, Pipeline, type Task } from '@ie-prompt/core';
import { print, visible } from '../print.js';
import { pipelineOptions, type PreviewFlags, readOptions, settingsOf } from './flags.js';

export async function preview(task: Task, file: string, flags: PreviewFlags): Promise<void> {
  const training = flags.model === undefined;
  const examples = await collect(task.read(file, { ...readOptions(flags), labelled: training, training }));
  const options = { ...pipelineOptions(flags), settings: await settingsOf(flags) };
  const pipeline = await (flags.model === undefined
    ? Pipeline.create(task, examples, options)
    : Pipeline.load(task, flags.model, options));
  for (const [index, example] of examples.slice(0, flags.limit).entries()) {
    await print(`# ${visible(example.id ?? String(index + 1))}`);
    for (const lines of await pipeline.preview(example, { training })) {
      for (const [label, text] of Object.entries(lines))
        if (text) await print(`${`${label}:`.padEnd(8)}${visible(text)}`);
      await print('');
    }
  }
  await pipeline.dispose();
}
