/** A replica in a child process. ONNX Runtime holds the thread that calls it, and loads in only one of a process. */
import { InputError } from '@ie-prompt/data/errors';
import { fork } from 'node:child_process';
import { createRequire } from 'node:module';
import type { Task } from '../tasks/task.js';
import type { Description, Outcome, Question, Replica, ReplicaOptions } from './replica.js';

export type Request =
  { load: { module: string; name: string; folder: string; options: ReplicaOptions } } | { answer: Question[] };

/** An error's own fields do not survive the trip between processes, so they travel beside it. */
export type SentError = Pick<NodeJS.ErrnoException, 'name' | 'message' | 'stack' | 'code' | 'path'>;

export type Reply =
  | { loaded: Description }
  | { outcomes: (Extract<Outcome, { result: unknown }> | { error: SentError })[] }
  | { error: SentError }
  | { progress: Parameters<NonNullable<ReplicaOptions['onProgress']>>[0] };

const script = () => createRequire(import.meta.url).resolve('@ie-prompt/core/replica');

const revive = (sent: SentError) => Object.assign(sent.name === 'InputError' ? new InputError() : new Error(), sent);

export async function remoteReplica(task: Task, folder: string, options: ReplicaOptions): Promise<Replica> {
  // The parent's own flags, such as --inspect or --input-type, would not suit the child.
  const child = fork(script(), { execArgv: [], serialization: 'advanced', stdio: ['ignore', 2, 2, 'ipc'] });
  let waiting: { resolve(reply: Reply): void; reject(error: Error): void } | undefined;
  let alive = true;

  const ended = new Promise<Error>((resolve) => {
    child.on('error', resolve);
    child.on('exit', (code, signal) => resolve(new Error(`The model's process ended with ${signal ?? code}.`)));
  });
  void ended.then((error) => {
    alive = false;
    waiting?.reject(error);
  });
  child.on('message', (reply: Reply) => {
    if ('progress' in reply) options.onProgress?.(reply.progress);
    else if ('error' in reply) waiting?.reject(revive(reply.error));
    else waiting?.resolve(reply);
  });

  /** An idle child does not keep the program running. */
  const hold = (method: 'ref' | 'unref') => [child, child.channel].forEach((handle) => handle?.[method]());

  async function ask<Expected extends Reply>(request: Request) {
    if (!alive) throw await ended;
    hold('ref');
    return new Promise<Reply>((resolve, reject) => {
      waiting = { resolve, reject };
      child.send(request);
    }).finally(() => hold('unref')) as Promise<Expected>;
  }

  async function close() {
    hold('ref');
    if (child.connected) child.disconnect();
    await ended;
  }

  const sendable = { ...options, onNote: undefined, onProgress: undefined };
  const load = { module: task.module!, name: task.name, folder, options: sendable };
  const { loaded } = await ask<{ loaded: Description }>({ load }).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return {
    description: loaded,
    get alive() {
      return alive;
    },
    async answer(questions) {
      const { outcomes } = await ask<Extract<Reply, { outcomes: unknown }>>({ answer: questions });
      return outcomes.map((outcome) => ('error' in outcome ? { error: revive(outcome.error) } : outcome));
    },
    close,
  };
}
