import {
  collect,
  conversationalScore,
  type Example,
  InputError,
  noteOnStrangers,
  openModel,
  type Predictor,
  type RelationExample,
  scoreRaw,
  type Task,
} from '@ie-prompt/core';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { totalWork, WORTH_PROCESSES } from '../jobs/local.js';
import { note } from '../print.js';
import { printScores } from '../scores.js';
import { type EvaluateFlags, pipelineOptions, examplesIn } from './flags.js';

/** F1c takes about this many times the work of F1. */
const PREFIX_WORK = 6;

async function predictAll(task: Task, folder: string, gold: Example[], flags: EvaluateFlags) {
  const work = totalWork(gold) * (flags.conversational ? PREFIX_WORK : 1);
  const { precision, processes = work > WORTH_PROCESSES ? undefined : 0 } = flags;
  const model = await openModel(task, folder, { ...pipelineOptions(flags), precision, processes });
  try {
    const strangers = noteOnStrangers(gold, model.labels);
    if (strangers) note(strangers);
    const predict: Predictor<Example> = (examples) => collect(model.answer(examples));
    const predicted = await predict(gold);
    const score = await scoreRaw(task, { gold, predicted, predict, limit: flags.maxRaw, onNote: note });
    const conversational = flags.conversational
      ? await conversationalScore(gold as RelationExample[], predict as Predictor<RelationExample>)
      : undefined;
    return { predicted, raw: score && { title: task.raw!.title, score }, conversational };
  } finally {
    await model.close();
  }
}

export async function evaluate(task: Task, folder: string, file: string, flags: EvaluateFlags): Promise<void> {
  const { report } = flags;
  if (report !== undefined) {
    // The ending keeps a slip of the hand from writing over data.
    if (!/\.html?$/i.test(report)) throw new InputError(`--report ${report}: give a name that ends in .html.`);
    (await import('../html.js')).checkPagePath(report);
    await mkdir(dirname(report), { recursive: true });
  }
  const gold = await examplesIn(task, file, flags);
  const train =
    flags.baseline === undefined ? undefined : await examplesIn(task, flags.baseline, flags, { training: true });
  const { predicted, raw, conversational } = await predictAll(task, folder, gold, flags);
  const baseline = train && { name: task.baseline.name, predicted: task.baseline.predict(train, gold) };

  const { byType, ...scores } = task.score(gold, predicted) as Record<string, unknown>;
  const beaten = baseline && { ...baseline, scores: task.score(gold, baseline.predicted) };
  const own = { scores: { ...scores, ...(conversational && { conversational }), byType }, predicted };
  await printScores(own, { json: flags.json, baseline: beaten, raw });
  if (report === undefined) return;
  const { writeReport } = await import('../report/report.js');
  await writeReport(task, { folder, file, gold, predicted, raw, conversational, baseline }, flags);
  note(`Wrote ${report}.`);
}
