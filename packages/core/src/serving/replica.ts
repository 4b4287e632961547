/** One loaded copy of a model, which answers a batch at a time. */
import type { Example } from '@ie-prompt/data';
import { fingerprintOf } from '../bundle.js';
import type { PredictOptions } from '../models/prompt-model.js';
import { Pipeline, type PipelineOptions } from '../tasks/pipeline.js';
import type { TrainingSettings } from '../tasks/settings.js';
import type { Task } from '../tasks/task.js';

export type ReplicaOptions = PipelineOptions & PredictOptions;

/** An example, and its place in the caller's input, by which a message names it. */
export interface Question {
  example: Example;
  index: number;
}

export type Outcome = { result: Example } | { error: Error };

export interface Description {
  labels: string[];
  settings: TrainingSettings;
  fingerprint: string;
}

export interface Replica {
  description: Description;
  /** False once its process has ended. */
  alive: boolean;
  /** A bad example fails alone. This rejects only where the replica itself has ended. */
  answer(questions: Question[]): Promise<Outcome[]>;
  close(): Promise<void>;
}

export async function localReplica(task: Task, folder: string, options: ReplicaOptions): Promise<Replica> {
  const fingerprint = await fingerprintOf(folder);
  const pipeline = await Pipeline.load(task, folder, options);

  async function answer(questions: Question[]): Promise<Outcome[]> {
    try {
      const examples = questions.map(({ example }) => example);
      const results = await pipeline.predict(examples, {
        precision: options.precision,
        firstIndex: questions[0].index,
      });
      return results.map((result) => ({ result }));
    } catch (error) {
      if (questions.length === 1) return [{ error: error as Error }];
      const half = questions.length >> 1;
      return [...(await answer(questions.slice(0, half))), ...(await answer(questions.slice(half)))];
    }
  }

  const { labels, settings } = pipeline;
  return { description: { labels, settings, fingerprint }, alive: true, answer, close: () => pipeline.dispose() };
}
