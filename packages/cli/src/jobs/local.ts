/** Does jobs on this machine, for a command or for a worker. */
import { type Example, fingerprintOf, InputError, type OpenModel, openModel, type Task, workOf } from '@ie-prompt/core';
import { pipelineOptions, type RunFlags } from '../task/flags.js';
import type { Predicted, PredictJob, RunJob, Runner } from './job.js';

/** The work, a few seconds' worth, from which a process for each core repays its start. */
export const WORTH_PROCESSES = 120_000;

export const totalWork = (examples: readonly Example[]) => examples.reduce((sum, example) => sum + workOf(example), 0);

interface LocalOptions {
  /** Stops a training run after its step. */
  signal?: AbortSignal;
  /** Keeps prediction out of this process from the start, so that its event loop stays free. */
  responsive?: boolean;
}

async function answer(model: OpenModel, { examples, firstIndex }: PredictJob): Promise<Predicted> {
  const results: Example[] = [];
  try {
    for await (const result of model.answer(examples, { firstIndex })) results.push(result);
    return { results };
  } catch (error) {
    if (error instanceof InputError) return { results, mistake: error.message };
    throw error;
  }
}

export function localRunner(task: Task, flags: RunFlags, { signal, responsive }: LocalOptions = {}): Runner {
  let current: { key: string; model: Promise<OpenModel>; jobs: Set<Promise<unknown>> } | undefined;
  let work = 0;

  async function release(old: typeof current) {
    await Promise.allSettled([...(old?.jobs ?? [])]);
    await old?.model.then((model) => model.close()).catch(() => {});
  }

  async function open({ model: folder, fingerprint, precision }: PredictJob, processes?: number) {
    await release(current);
    if ((await fingerprintOf(folder)) !== fingerprint)
      throw new InputError(`${folder} is not the model that the command began with. Give every worker the same one.`);
    return openModel(task, folder, { ...pipelineOptions(flags), precision, processes });
  }

  async function predict(job: PredictJob): Promise<Predicted> {
    work += totalWork(job.examples);
    const spread = responsive || (work > WORTH_PROCESSES && task.module);
    const processes = flags.processes ?? (spread ? undefined : 0);
    const key = JSON.stringify([job.model, job.fingerprint, job.precision, processes]);
    if (current?.key !== key) current = { key, model: open(job, processes), jobs: new Set() };
    const own = current;
    // After a failure the next job tries again, as the folder may have been mended.
    own.model.catch(() => (own.key = ''));
    const answered = own.model.then((model) => answer(model, job));
    own.jobs.add(answered);
    return answered.finally(() => own.jobs.delete(answered));
  }

  const run = async (job: RunJob) => (await import('../experiment/run.js')).runRow(task, job, flags, signal);

  return {
    width: { predict: 2, run: 1 },
    do: (kind, job) => (kind === 'predict' ? predict(job as PredictJob) : run(job as RunJob)),
    close: () => release(current),
  };
}
