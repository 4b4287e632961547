import { InputError, Pipeline, type Task } from '@ie-prompt/core';
import { type Example, textOf } from '@ie-prompt/data';
import { note, print } from '../print.js';
import { asTheyArrive } from './arrivals.js';
import { pipelineOptions, type PredictFlags, readOptions } from './flags.js';

/** At most 512 examples are predicted together, and fewer where they are long. */
const BATCH_CHARACTERS = 512_000;
const sizeOf = (example: Example) => Math.max(1000, textOf(example).length);

export async function predict(task: Task, folder: string, file: string, flags: PredictFlags): Promise<void> {
  const pipeline = await Pipeline.load(task, folder, pipelineOptions(flags));
  let answered = 0;
  async function answer(examples: Example[]): Promise<void> {
    let results;
    try {
      results = await pipeline.predict(examples, { ...flags, firstIndex: answered });
    } catch (error) {
      if (!(error instanceof InputError) || examples.length === 1) throw error;
      // The examples before a bad one still get their results.
      for (const example of examples) await answer([example]);
      return;
    }
    for (const result of results) await print(JSON.stringify(result));
    answered += results.length;
  }

  if (file === '-' && process.stdin.isTTY) note('Type the input, and end it with Ctrl-D.');
  try {
    const examples = task.read(file, { ...readOptions(flags), labelled: false });
    for await (const batch of asTheyArrive(examples, BATCH_CHARACTERS, sizeOf)) await answer(batch);
  } finally {
    // After a mistake, an open pipe would keep the process alive.
    if (file === '-') process.stdin.destroy();
    await pipeline.dispose();
  }
}
