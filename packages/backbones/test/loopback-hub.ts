import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { fixture, scratchFolder } from './scratch.js';

export function checksum(file: string, bytes: Buffer): string {
  const hash = file.endsWith('.safetensors')
    ? createHash('sha256')
    : createHash('sha1').update(`blob ${bytes.length}\0`);
  return hash.update(bytes).digest('hex');
}

async function listen(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Answers in the server's place, and says whether it did. */
type Fault = (request: IncomingMessage, response: ServerResponse, bytes: Buffer) => unknown;

/**
 * Serves a folder as any model, and points the variables at it and at an empty cache. Like the real hub, it
 * redirects small files to another of its own paths, and weights to storage at another origin.
 */
export async function startHub(folder = fixture('t5')) {
  const home = scratchFolder();
  const hub = {
    folder,
    commit: 'a1'.repeat(20),
    model: join(home, 'hub', 'models--acme--tiny'),
    requests: [] as IncomingMessage[],
    storageRequests: [] as IncomingMessage[],
    fault: undefined as Fault | undefined,
    storageFault: undefined as Fault | undefined,
  };
  const storage = await listen((request, response) => {
    hub.storageRequests.push(request);
    const bytes = readFileSync(join(hub.folder, basename(request.url!)));
    if (hub.storageFault?.(request, response, bytes)) return;
    const from = Number(/\d+/.exec(request.headers.range ?? '0'));
    response.writeHead(from ? 206 : 200).end(bytes.subarray(from));
  });
  const endpoint = await listen((request, response) => {
    hub.requests.push(request);
    const file = basename(request.url!);
    if (!existsSync(join(hub.folder, file))) return void response.writeHead(404).end();
    const bytes = readFileSync(join(hub.folder, file));
    if (hub.fault?.(request, response, bytes)) return;
    const tag = `"${checksum(file, bytes)}"`;
    response.setHeader('x-repo-commit', hub.commit);
    if (file.endsWith('.safetensors')) {
      response.writeHead(302, { location: `${storage}/${file}`, 'x-linked-etag': tag, 'x-linked-size': bytes.length });
      response.end();
    } else if (request.url!.startsWith('/small/')) {
      response.writeHead(200, { etag: `W/${tag}`, 'content-length': bytes.length }).end(bytes);
    } else {
      response.writeHead(307, { location: `/small/${file}` }).end('Redirecting');
    }
  });
  const variables = { HF_HOME: home, HF_ENDPOINT: `${endpoint}/`, HF_HUB_CACHE: '', HF_TOKEN: '', HF_HUB_OFFLINE: '' };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return hub;
}
