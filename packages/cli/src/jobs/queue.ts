/** Hands jobs to workers. A job may run twice, but its result is read once, by its id. */
import { InputError, type Task } from '@ie-prompt/core';
import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { note } from '../print.js';
import type { Jobs, Runner } from './job.js';
import { type Answer, connect, KINDS, queueName, refusalIn } from './redis.js';

/** Bounds on the time between two looks at a job, in milliseconds. Unlike an event, a look cannot be missed. */
const [FIRST_LOOK, SLOWEST_LOOK] = [20, 500];
/** A result whose command was killed is dropped after this many seconds. */
const KEEP = { predict: { age: 3600 }, run: { age: 7 * 86_400 } };

export async function queueRunner(task: Task, url: string, signal?: AbortSignal): Promise<Runner> {
  const { bullmq, connection, host } = await connect(url);
  // Nothing reads the log of events, and it would keep a copy of the results.
  const options = { connection, streams: { events: { maxLen: 1 } } };
  const [predict, run] = KINDS.map((kind) => new bullmq.Queue(queueName(task, kind), options).on('error', () => {}));
  const unfinished = new Set<string>();
  let closed = false;
  // Some hosted services refuse to list their clients.
  if ((await predict.getWorkersCount().catch(() => 1)) === 0)
    note(`Waiting for a worker. Start one with "${task.name} worker --queue", and the address of ${host}.`);

  async function resultOf(kind: keyof Jobs, data: unknown, jobId: string) {
    const queue = { predict, run }[kind];
    if (kind === 'predict') unfinished.add(jobId);
    for (let pause = FIRST_LOOK; !closed; pause = Math.min(SLOWEST_LOOK, 1.5 * pause)) {
      const job = await queue.getJob(jobId);
      // A job that Redis has lost in a restart is given again.
      if (!job)
        await queue.add(kind, data, { jobId, attempts: 2, removeOnComplete: KEEP[kind], removeOnFail: KEEP[kind] });
      else if (job.finishedOn) {
        await queue.remove(jobId);
        unfinished.delete(jobId);
        const answer = job.returnvalue as Answer | null;
        if (!answer) throw new Error(`A job failed on its workers: ${job.stacktrace?.at(-1) ?? job.failedReason}`);
        if ('mistake' in answer) throw new InputError(answer.mistake);
        return answer.result as never;
      }
      await setTimeout(pause);
      signal?.throwIfAborted();
    }
    throw new Error('The queue has been closed.');
  }

  return {
    width: { predict: 64, run: Infinity },

    do: (kind, data, jobId = randomUUID()) =>
      resultOf(kind, data, jobId).catch((error: unknown) => {
        throw refusalIn(error, host) ?? error;
      }),

    /** Training runs stay in the queue, where the same command finds them again. */
    async close() {
      closed = true;
      // A Redis that refuses to tidy up must not hide the results, or the first refusal.
      if (connection.status === 'ready') {
        await Promise.allSettled([...unfinished].map((id) => predict.remove(id)));
        await predict.trimEvents(0).catch(() => {});
      }
      await Promise.all([predict.close(), run.close()]);
      connection.disconnect();
    },
  };
}
