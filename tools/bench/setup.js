/** What is made once and then kept in the user's cache: the peers' Python environment, and a tuned KiPT. */
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { run } from './processes.js';
import { dataFile } from './samples.js';

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'ie-prompt', 'bench');
export const kiptCommand = [process.execPath, here('../../examples/kipt/bin/kipt.js')];

/** The path of a Python that has the pinned requirements. */
export async function preparePython() {
  const folder = join(cache, 'venv');
  const [python, receipt] = [join(folder, 'bin', 'python'), join(folder, 'installed.txt')];
  const wanted = await readFile(here('requirements.txt'), 'utf8');
  if (existsSync(receipt) && (await readFile(receipt, 'utf8')) === wanted) return python;
  console.error(`Installing the peers in ${folder}. This happens once.`);
  if (!existsSync(python)) await run(['python3', '-m', 'venv', folder]);
  await run([python, '-m', 'pip', 'install', '--quiet', '--requirement', here('requirements.txt')]);
  await writeFile(receipt, wanted);
  return python;
}

/** Only a tuned model writes outputs of their real length. */
export async function prepareKipt(folder, backbone, flags) {
  if (existsSync(join(folder, 'bundle.json'))) return;
  console.error(`Tuning ${backbone} on GENEVA for the prediction rows, into ${folder}.`);
  await run([
    ...[...kiptCommand, 'train', dataFile('geneva', 'train'), '--dev', dataFile('geneva', 'dev'), '--out', folder],
    ...['--set', 'negatives=0'],
    ...['--backbone', backbone, '--epochs', '2', '--set', 'rate=0.0005', '--resume', ...flags],
  ]);
}
