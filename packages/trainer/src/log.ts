import { existsSync } from 'node:fs';
import { appendFile, mkdir, readFile, truncate, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Progress } from './checkpoint.js';

export type Log = (type: 'step' | 'epoch', record: object) => Promise<void>;

/** The start of a whole line. */
const LINE = /^\{"type":"(step|epoch)","\1":(\d+),.*\}\n/gm;

/** A JSONL file of a run's records. Those that are newer than `progress` are dropped, as the run will repeat them. */
export async function openLog(path: string, { step, history }: Progress): Promise<Log> {
  await mkdir(dirname(path), { recursive: true });
  if (step > 0 && existsSync(path)) {
    let end = 0;
    // In latin1 a string index is a byte offset.
    for (const { 0: line, 1: type, 2: count, index } of (await readFile(path, 'latin1')).matchAll(LINE))
      if (Number(count) <= (type === 'step' ? step : history.length)) end = index + line.length;
    await truncate(path, end);
  } else await writeFile(path, '');
  // The count comes second, where `LINE` looks for it.
  return (type, record) => appendFile(path, `${JSON.stringify({ type, [type]: 0, ...record })}\n`);
}
