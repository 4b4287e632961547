import type { Experiment, Figure } from '@ie-prompt/core';
import { table } from '../scores.js';
import type { RunResult } from '../jobs/job.js';

export interface Summary {
  mean: number;
  /** The sample standard deviation over seeds, where there are several. */
  spread?: number;
  values: number[];
  paper?: number;
}

export type Summaries = Record<string, Partial<Record<Figure, Summary>>>;

/** What is printed is this many times what is stored. */
const scaleOf = (figure: Figure) => (figure === 'seconds' ? 1 : 100);

function summaryOf(values: number[], paper?: number): Summary {
  const sum = (terms: number[]) => terms.reduce((a, b) => a + b);
  const mean = sum(values) / values.length;
  const squares = sum(values.map((value) => (value - mean) ** 2));
  return { mean, spread: values.length > 1 ? Math.sqrt(squares / (values.length - 1)) : undefined, values, paper };
}

export function summarise({ rows }: Experiment, figures: Figure[], results: Map<string, RunResult[]>): Summaries {
  const rowOf = (name: string, runs: RunResult[]) =>
    figures.map((figure) => {
      const paper = rows[name].paper?.[figure];
      const values = runs.map((run) => run.figures[figure]!);
      return [figure, summaryOf(values, paper && Number((paper / scaleOf(figure)).toFixed(4)))] as const;
    });
  return Object.fromEntries([...results].map(([name, runs]) => [name, Object.fromEntries(rowOf(name, runs))]));
}

export function describe({ source }: Experiment, figures: Figure[], summaries: Summaries): string {
  const rows = Object.entries(summaries).map(([name, row]) => [
    name,
    String(row[figures[0]]!.values.length),
    ...figures.flatMap((figure) => {
      const { mean, spread, paper } = row[figure]!;
      const shown = (value?: number) => (value === undefined ? '' : (scaleOf(figure) * value).toFixed(1));
      return [shown(mean) + (spread === undefined ? '' : ` ± ${shown(spread)}`), shown(paper)];
    }),
  ]);
  return `${table([['', 'Seeds', ...figures.flatMap((figure) => [figure, 'Paper'])], ...rows])}\n\nPaper: ${source}.`;
}
