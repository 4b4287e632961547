import { type Example, Pipeline, type Task } from '@ie-prompt/core';
import { print } from '../print.js';
import { pipelineOptions, type PredictFlags, readOptions } from './flags.js';

/** Examples that are predicted together. Memory does not grow with the input. */
const CHUNK = 256;

export async function predict(task: Task, folder: string, file: string, flags: PredictFlags): Promise<void> {
  const pipeline = await Pipeline.load(task, folder, pipelineOptions(flags));
  const waiting: Example[] = [];
  const flush = async () => {
    for (const result of await pipeline.predict(waiting.splice(0), flags)) await print(JSON.stringify(result));
  };
  try {
    for await (const example of task.read(file, { ...readOptions(flags), labelled: false }))
      if (waiting.push(example) === CHUNK) await flush();
  } finally {
    // The examples before a bad line still get their results.
    await flush();
    await pipeline.dispose();
  }
}
