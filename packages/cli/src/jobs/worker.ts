import type { Task } from '@ie-prompt/core';
import { once } from 'node:events';
import { note } from '../print.js';
import { messageOf } from '../run.js';
import { untilSignal } from '../signals.js';
import type { WorkerFlags } from '../task/flags.js';
import { localRunner } from './local.js';
import { type Answer, connect, KINDS, queueName, refusalIn } from './redis.js';

/**
 * A job goes to another worker when its own has been silent this long, in milliseconds. A training step holds the
 * event loop, and a run's folder stays locked for five minutes after its worker has died.
 */
const SILENCE = { predict: 10_000, run: 360_000 };

export async function worker(task: Task, flags: WorkerFlags): Promise<void> {
  const { bullmq, connection, host } = await connect(flags.queue);
  await untilSignal('Stopping after the jobs in hand.', async (stopping) => {
    const refused = new AbortController();
    const signal = AbortSignal.any([stopping, refused.signal]);
    const runner = localRunner(task, flags, { signal, responsive: true });
    const workers = KINDS.map((kind) =>
      new bullmq.Worker(
        queueName(task, kind),
        async (job, token): Promise<Answer> => {
          note(`Job ${job.id}: ${kind}`);
          try {
            return { result: await runner.do(kind, job.data as never) };
          } catch (error) {
            const mistake = messageOf(error);
            if (mistake !== undefined) return { mistake: `On a worker: ${mistake}` };
            if (!signal.aborted) throw error;
            // The run has saved a checkpoint, from which the next worker goes on.
            await job.moveToWait(token);
            throw new bullmq.WaitingError();
          }
        },
        {
          connection,
          concurrency: runner.width[kind],
          lockDuration: SILENCE[kind],
          stalledInterval: SILENCE.predict / 2,
          maxStalledCount: 3,
        },
      )
        .on('error', (error) => {
          // The connection reports its own faults, which pass.
          const refusal = refusalIn(error, host);
          if (refusal) refused.abort(refusal);
        })
        .on('failed', (job, error) => note(`Job ${job?.id} failed: ${error.message}`)),
    );
    note(`Waiting for ${task.name} jobs from ${host}.`);
    await once(signal, 'abort');
    await Promise.all(workers.map((one) => one.close(refused.signal.aborted || connection.status !== 'ready')));
    await runner.close();
    connection.disconnect();
    refused.signal.throwIfAborted();
  });
}
