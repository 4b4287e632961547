import {
  collect,
  conversationalScore,
  Pipeline,
  type Predictor,
  type RelationExample,
  type Task,
} from '@ie-prompt/core';
import { printScores } from '../scores.js';
import { type EvaluateFlags, pipelineOptions, readOptions } from './flags.js';

export async function evaluate(task: Task, folder: string, file: string, flags: EvaluateFlags): Promise<void> {
  const read = (path: string) => collect(task.read(path, readOptions(flags)));
  const gold = await read(file);
  const train = flags.baseline === undefined ? undefined : await read(flags.baseline);
  const pipeline = await Pipeline.load(task, folder, pipelineOptions(flags));
  const { byType, ...scores } = (await pipeline.evaluate(gold, flags)) as Record<string, unknown>;
  if (flags.conversational) {
    const predict = ((examples) => pipeline.predict(examples, flags)) as Predictor<RelationExample>;
    scores.conversational = await conversationalScore(gold as RelationExample[], predict);
  }
  await pipeline.dispose();
  const baseline = train && { name: task.baseline.name, scores: task.score(gold, task.baseline.predict(train, gold)) };
  await printScores({ ...scores, byType }, flags.json, baseline);
}
