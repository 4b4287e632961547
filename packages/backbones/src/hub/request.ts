import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '@ie-prompt/data/errors';
import type { HubSettings } from './settings.js';

const maxRedirects = 10;
/** Milliseconds before each further attempt. */
const pauses = [250, 1000, 4000];

/** A fault of the network or the server, which another attempt may not meet. */
export class TransferError extends Error {}

/** Marks a failure of `fetch` or of its body, which keep the reason in `cause`. */
export function failTransfer(error: Error): never {
  throw new TransferError((error.cause instanceof Error && error.cause.message) || error.message, { cause: error });
}

export async function withRetries<T>(url: string, attempt: () => Promise<T>): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (cause) {
      if (!(cause instanceof TransferError)) throw cause;
      if (failures === pauses.length) {
        throw new InputError(
          `${url} could not be downloaded in ${failures + 1} attempts (${cause.message}). ` +
            'Check the connection and HF_ENDPOINT, or give a folder that holds the model.',
          { cause },
        );
      }
      await sleep(pauses[failures]);
    }
  }
}

/**
 * Follows redirects by hand, for two reasons: the token is for the hub alone, and the size and checksum of a large
 * file are on the redirect to its storage, where a HEAD request therefore ends.
 */
export async function request(
  { endpoint, token }: HubSettings,
  url: string,
  { method = 'GET', headers = {} }: { method?: 'GET' | 'HEAD'; headers?: Record<string, string> },
): Promise<Response> {
  let target = new URL(url);
  for (let redirects = 0; redirects <= maxRedirects; redirects++) {
    const credentials = token && target.origin === new URL(endpoint).origin && { authorization: `Bearer ${token}` };
    const response = await fetch(target, {
      method,
      redirect: 'manual',
      // Compression would hide the file's size.
      headers: { 'accept-encoding': 'identity', ...headers, ...credentials },
    }).catch(failTransfer);
    if (response.ok) return response;
    await response.body?.cancel().catch(failTransfer);

    const { status } = response;
    if (status === 408 || status === 429 || status >= 500) throw new TransferError(`HTTP ${status}`);
    const location = response.headers.get('location');
    if (status >= 400 || !location || (method === 'HEAD' && response.headers.has('x-linked-size'))) return response;
    target = new URL(location, target);
  }
  throw new InputError(`${url} redirects more than ${maxRedirects} times. Check HF_ENDPOINT.`);
}
