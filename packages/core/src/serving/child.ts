/** The program of a replica's process. */
import { InputError } from '@ie-prompt/data/errors';
import type { Task } from '../tasks/task.js';
import type { Reply, Request, SentError } from './remote.js';
import { localReplica, type Replica } from './replica.js';

const send = (reply: Reply) => process.send!(reply, () => {});

function sendable({ name, message, stack, code, path }: NodeJS.ErrnoException): SentError {
  return { name, message, stack, code, path };
}

let replica: Replica;

async function reply(request: Request): Promise<Reply> {
  if ('answer' in request) {
    const outcomes = await replica.answer(request.answer);
    return { outcomes: outcomes.map((outcome) => ('error' in outcome ? { error: sendable(outcome.error) } : outcome)) };
  }
  const { module, name, folder, options } = request.load;
  const exported = Object.values((await import(module)) as Record<string, Task | undefined>);
  const task = exported.find((value) => value?.name === name && 'build' in value);
  if (!task)
    throw new InputError(`${module} does not export the task "${name}". Export it, or leave out its "module".`);
  replica = await localReplica(task, folder, { ...options, onProgress: (progress) => send({ progress }) });
  return { loaded: replica.description };
}

// It tells `runTask` and `openModel` that a task's module is being loaded for its task alone.
process.env.IE_PROMPT_REPLICA = '1';
// A terminal signals the whole group, and the parent still needs this process to finish what is in flight.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
process.on('disconnect', () => process.exit());
process.on('message', (request: Request) => {
  reply(request).then(send, (error: Error) => send({ error: sendable(error) }));
});
