import type { Figure } from '@ie-prompt/core';
import type { Score } from '@ie-prompt/metrics';
import { print, visible } from './print.js';

export const TITLES = new Map(
  Object.entries<Figure>({ identification: 'Trig-I', classification: 'Trig-C', relation: 'F1', conversational: 'F1c' }),
);

export const percent = (fraction: number) => (100 * fraction).toFixed(1);

type Scores = Record<string, Score> & { byType?: Record<string, Score> };

const row = (title: string, { precision, recall, f1 }: Score) => [title, ...[precision, recall, f1].map(percent)];

const overall = (scores: unknown, suffix = '') =>
  Object.entries(scores as Scores).flatMap(([name, score]) =>
    TITLES.has(name) ? [row(TITLES.get(name)! + suffix, score as Score)] : [],
  );

/** Titles to the left, and figures to the right. */
export function table(rows: string[][]): string {
  const width = rows.reduce((most, [title]) => Math.max(most, title.length), 0);
  const lines = rows.map(
    ([title, ...cells]) => title.padEnd(width) + cells.map((cell) => ` ${cell.padStart(10)}`).join(''),
  );
  return lines
    .map((line) => line.trimEnd())
    .join('\n')
    .trimEnd();
}

/** Prints scores as JSON, or as a table in per cent. */
export function printScores(
  scores: unknown,
  json?: boolean,
  baseline?: { name: string; scores: unknown },
): Promise<void> {
  if (json) return print(JSON.stringify({ ...(scores as Scores), baseline: baseline?.scores }, null, 2));
  const rows = [
    ['', 'Precision', 'Recall', 'F1'],
    ...overall(scores),
    ...(baseline ? overall(baseline.scores, `, ${baseline.name}`) : []),
    [''],
    ...Object.entries((scores as Scores).byType ?? {}).map(([type, score]) => row(visible(type), score)),
  ];
  return print(table(rows));
}
