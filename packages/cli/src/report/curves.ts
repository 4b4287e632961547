import { type EpochRecord, isOwnLog, type StepRecord } from '@ie-prompt/core';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { ReportData } from '../browser/report-data.js';

const MOST_POINTS = 150;

type Line = (StepRecord & { type: 'step' }) | (EpochRecord & { type: 'epoch' });

/** The curves in a log of training. Each loss is averaged over runs of steps. A bundle need not have a log. */
export async function curvesOf(log: string): Promise<Pick<ReportData, 'losses' | 'epochs'>> {
  // A line that a kill has cut short lacks its line break.
  const lines = (existsSync(log) && (await isOwnLog(log)) ? await readFile(log, 'utf8') : '').split('\n').slice(0, -1);
  const records = lines.filter((line) => line.trim()).map((line) => JSON.parse(line) as Line);
  const steps = records.filter((record) => record.type === 'step');
  const stride = Math.ceil(steps.length / MOST_POINTS);
  const losses = [];
  for (let first = 0; first < steps.length; first += stride) {
    const run = steps.slice(first, first + stride);
    for (const loss of Object.keys(run[0].losses))
      losses.push({
        step: run.at(-1)!.step,
        loss,
        value: run.reduce((sum, { losses }) => sum + losses[loss], 0) / run.length,
      });
  }
  const epochs = records.flatMap((record) =>
    record.type === 'epoch' ? { epoch: record.epoch, score: record.score! } : [],
  );
  return { losses, epochs };
}
