import type { Task } from '@ie-prompt/core';
import type { QueueFlags } from '../task/flags.js';
import type { Runner } from './job.js';
import { localRunner } from './local.js';

/** This process, or with `--queue` the workers. Only then is BullMQ loaded. */
export async function runnerFor(task: Task, flags: QueueFlags, signal?: AbortSignal): Promise<Runner> {
  if (flags.queue === undefined) return localRunner(task, flags, { signal });
  return (await import('./queue.js')).queueRunner(task, flags.queue, signal);
}
