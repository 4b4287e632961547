import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Pipeline } from '../src/index.js';
import { expectClose, owned, quiet } from './tiny.js';

export const readJson = (url: URL) => JSON.parse(readFileSync(url, 'utf8'));

/** For a folder with `bundle` and `predictions.json`. A prediction serves as input, since labels there are ignored. */
export async function expectStoredPredictions(task, folder: URL): Promise<void> {
  const pipeline = await owned(Pipeline.load(task, fileURLToPath(new URL('bundle', folder)), quiet));
  const predictions = readJson(new URL('predictions.json', folder));
  expectClose(await pipeline.predict(predictions), predictions, 3);
}
