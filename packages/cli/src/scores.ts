import type { Figure, RawScore } from '@ie-prompt/core';
import { countTypes, type Example } from '@ie-prompt/data';
import type { Score } from '@ie-prompt/metrics';
import { print, visible } from './print.js';

export const TITLES = new Map(
  Object.entries<Figure>({ identification: 'Trig-I', classification: 'Trig-C', relation: 'F1', conversational: 'F1c' }),
);

export const percent = (fraction: number) => (100 * fraction).toFixed(1);

type Scores = Record<string, Score> & { byType?: Record<string, Score> };

/** Scores, and the predictions that they are of. */
export interface Scored {
  scores: unknown;
  predicted: readonly Example[];
}

/** A score on raw input, under the name that its task gives it. */
export interface Raw {
  title: string;
  score: RawScore;
}

export const titleOf = ({ title, score: { texts, of } }: Raw) =>
  texts < of ? `${title}, ${texts} of ${of} texts` : title;

/** Where nothing was predicted there is no precision. */
const row = (title: string, { precision, recall, f1 }: Score, anyPredicted: boolean) => [
  title,
  anyPredicted ? percent(precision) : '',
  ...[recall, f1].map(percent),
];

const overall = ({ scores, predicted }: Scored, suffix = '') =>
  Object.entries(scores as Scores).flatMap(([name, score]) =>
    TITLES.has(name) ? [row(TITLES.get(name)! + suffix, score as Score, countTypes(predicted).size > 0)] : [],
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
  own: Scored,
  { json, baseline, raw }: { json?: boolean; baseline?: Scored & { name: string }; raw?: Raw },
): Promise<void> {
  const scores = own.scores as Scores;
  if (json) return print(JSON.stringify({ ...scores, raw: raw?.score, baseline: baseline?.scores }, null, 2));
  const types = countTypes(own.predicted);
  const rows = [
    ['', 'Precision', 'Recall', 'F1'],
    ...overall(own),
    ...(raw ? [row(titleOf(raw), raw.score, raw.score.predicted > 0)] : []),
    ...(baseline ? overall(baseline, `, ${baseline.name}`) : []),
    [''],
    ...Object.entries(scores.byType ?? {}).map(([type, score]) => row(visible(type), score, types.has(type))),
  ];
  return print(table(rows));
}
