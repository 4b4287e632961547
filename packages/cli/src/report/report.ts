import { type Example, Pipeline, type Score, type Task } from '@ie-prompt/core';
import { estimateScores, type Estimates } from '@ie-prompt/metrics';
import { writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { ReportData, Row } from '../browser/report-data.js';
import { pageOf } from '../html.js';
import { type Raw, titleOf, TITLES } from '../scores.js';
import { type EvaluateFlags, LOG, pipelineOptions } from '../task/flags.js';
import { curvesOf } from './curves.js';
import { findingsOf } from './findings.js';
import { insideOf } from './inside.js';

export interface Evaluation {
  folder: string;
  file: string;
  gold: Example[];
  predicted: Example[];
  raw?: Raw;
  conversational?: Score;
  baseline?: { name: string; predicted: Example[] };
}

const rowsOf = ({ overall }: Estimates, suffix = ''): Row[] =>
  Object.entries(overall).map(([name, estimate]) => ({ name: TITLES.get(name)! + suffix, ...estimate }));

export async function writeReport(task: Task, evaluation: Evaluation, flags: EvaluateFlags): Promise<void> {
  const { folder, file, gold, predicted, raw, conversational, baseline } = evaluation;
  const pipeline = await Pipeline.load(task, folder, pipelineOptions(flags));
  const { settings, system } = pipeline;
  const { precision = settings.precision ?? 'fp32' } = flags;
  const estimates = estimateScores(gold, predicted);
  try {
    // A report gets passed on, so it names no folders.
    const data: ReportData = {
      title: `${basename(resolve(folder))} on ${basename(resolve(file))}`,
      facts: `${task.name} on ${basename(settings.backbone)}, in ${precision}. ${gold.length} examples in ${estimates.documents} documents.`,
      scores: [
        ...rowsOf(estimates),
        ...(conversational ? [{ name: 'F1c', ...conversational }] : []),
        ...(raw ? [{ name: titleOf(raw), ...raw.score }] : []),
        ...(baseline ? rowsOf(estimateScores(gold, baseline.predicted), `, ${baseline.name}`) : []),
      ],
      types: Object.entries(estimates.byType)
        .map(([name, estimate]) => ({ name, ...estimate }))
        .sort((a, b) => b.gold - a.gold),
      ...(await findingsOf(gold, predicted, (example) => pipeline.preview(example))),
      ...(await curvesOf(join(folder, LOG))),
      ...(system.inspect && task.kind === 'relations'
        ? await insideOf(gold, predicted, (examples) => system.inspect!(examples, { precision }))
        : { states: [], attention: [] }),
    };
    await writeFile(flags.report!, await pageOf(data.title, ['dom', 'errors', 'charts', 'report'], data));
  } finally {
    await pipeline.dispose();
  }
}
