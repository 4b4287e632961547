import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fixture } from '../../../packages/backbones/test/scratch.js';
import { save } from '../../../packages/data/test/scratch.js';

const sample = readFileSync(fileURLToPath(new URL('../data/train.jsonl', import.meta.url)), 'utf8');
const data = save({ 'data.jsonl': sample.split('\n').slice(0, 4).join('\n') });

/** The words of a command that trains for a moment, with dropout, masking, a best epoch and a tuned threshold. */
export const shortRun = (out: string, ...more: string[]) => [
  ...['train', data, '--dev', data, '--out', out, '--backbone', fixture('roberta'), '--epochs', '2'],
  ...['batchSize=4', 'rate=0.01', 'head=sigmoid', 'precision=fp32'].flatMap((setting) => ['--set', setting]),
  ...more,
];

/** What a finished run leaves. The head has the checksums of all other files. */
export const outcomeIn = (out: string) => ({
  files: readdirSync(out),
  head: readFileSync(join(out, 'bundle.json'), 'utf8'),
  log: readFileSync(join(out, 'metrics.jsonl'), 'utf8'),
});
