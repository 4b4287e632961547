import { getRequestListener } from '@hono/node-server';
import { InputError, openModel, type Task } from '@ie-prompt/core';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { print } from '../print.js';
import { untilSignal } from '../signals.js';
import { pipelineOptions, type ServeFlags } from '../task/flags.js';
import { appFor } from './app.js';

/** For a request to arrive whole, in milliseconds. Its answer may take longer. */
const REQUEST_MS = 30_000;

export async function serve(task: Task, folder: string, flags: ServeFlags): Promise<void> {
  const { host, port, precision, processes } = flags;
  const model = await openModel(task, folder, { ...pipelineOptions(flags), precision, processes, responsive: true });
  await untilSignal('Stopping after the requests in flight.', async (signal) => {
    const app = await appFor(model, flags, signal);
    const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false, autoCleanupIncoming: false });
    const server = createServer(
      { requestTimeout: REQUEST_MS },
      (request, response) => void listener(request, response),
    );
    await once(server.listen(port, host), 'listening').catch(({ code }: NodeJS.ErrnoException) => {
      throw new InputError(`Cannot listen on ${host}, port ${port} (${code}). Choose another --port or --host.`);
    });
    try {
      await print(
        `Serving ${folder} at http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/`,
      );
      if (!signal.aborted) await once(signal, 'abort');
    } finally {
      await once(server.close(), 'close');
    }
  }).finally(() => model.close());
}
