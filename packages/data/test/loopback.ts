import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';

/** A server that lasts for one test, and the paths that it was asked for. */
export async function serve(answer: (path: string, response: ServerResponse) => void) {
  const requests: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    requests.push(url);
    answer(url, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { mirror: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}
