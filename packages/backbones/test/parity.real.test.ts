import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { test } from 'vitest';
import { loadBackbone } from '../src/index.js';
import { expectParity } from './parity.js';
import { scratchFolder } from './scratch.js';

const python = process.env.IE_PROMPT_PYTHON;
const script = fileURLToPath(new URL('../../../tools/backbone_reference.py', import.meta.url));

const required = ['FacebookAI/roberta-base', 'google-t5/t5-small', 'google/flan-t5-base'];
/** A mirror of the hub may lack these. */
const optional = ['distilbert/distilroberta-base', 'google-bert/bert-base-uncased', 'FacebookAI/xlm-roberta-base'];

test.for([...required, ...optional])('%s agrees with transformers', async (name, { skip }) => {
  if (!python) return skip('IE_PROMPT_PYTHON is unset.');
  const backbone = await loadBackbone(name).catch((error) => {
    skip(optional.includes(name) && /\(HTTP 40[34]\)/.test(error.message), error.message);
    throw error;
  });
  const reference = join(scratchFolder(), 'reference.json');
  execFileSync(python, [script, name, reference], { stdio: 'pipe' });
  await expectParity(backbone, JSON.parse(readFileSync(reference, 'utf8')), 1e-3);
});
