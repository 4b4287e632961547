/** Work as plain data, so that it can be done in this process or on another machine. */
import type { Example, Figure, Precision } from '@ie-prompt/core';
import type { ReadOptions } from '@ie-prompt/data';

export interface PredictJob {
  model: string;
  /** Of the bundle, so that a worker with another model under that path refuses. */
  fingerprint: string;
  precision?: Precision;
  examples: Example[];
  firstIndex: number;
}

/** The results up to a bad example, and then what is wrong with it. */
export interface Predicted {
  results: Example[];
  mistake?: string;
}

/** One row of an experiment, with one seed. */
export interface RunJob {
  experiment: string;
  row: string;
  settings: Record<string, unknown>;
  figures: Figure[];
  data: Record<'train' | 'dev' | 'scored', { path: string; digest: string }>;
  reading: Pick<ReadOptions, 'from' | 'annotator'>;
  /** For its checkpoints and its model. */
  folder: string;
  keepModel: boolean;
}

export interface RunResult {
  /** Scores are fractions. */
  figures: Partial<Record<Figure, number>>;
}

export interface Jobs {
  predict: [PredictJob, Predicted];
  run: [RunJob, RunResult];
}

export interface Runner {
  /** How many jobs of each kind are worth having under way. */
  width: Record<keyof Jobs, number>;
  /** Equal jobs with one `id` are done once, even if the first was given by an earlier command. */
  do<Kind extends keyof Jobs>(kind: Kind, job: Jobs[Kind][0], id?: string): Promise<Jobs[Kind][1]>;
  close(): Promise<void>;
}
