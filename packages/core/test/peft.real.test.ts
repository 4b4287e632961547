import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { test } from 'vitest';
import { fixture, scratchFolder } from '../../backbones/test/scratch.js';
import { adamW, Cloze, field, loadBackbone, lstm, mask, soft, template, train } from '../src/index.js';
import { cloze, expectScores, referenceIn } from './peft-cloze.js';
import { owned, quiet } from './tiny.js';

const python = process.env.IE_PROMPT_PYTHON;
const script = fileURLToPath(new URL('../../../tools/peft_reference.py', import.meta.url));
const peft = (...args) => execFileSync(python, [script, ...args], { stdio: 'pipe' }).toString();
const REAL = 'distilbert/distilroberta-base';

test("PEFT's adapters for a real backbone have their scores here", async ({ skip }) => {
  if (!python) return skip('IE_PROMPT_PYTHON is unset.');
  const [out, backbone] = [scratchFolder(), await loadBackbone(REAL, quiet)];
  peft('train', out, REAL);
  for (const method of ['prompt', 'p-tuning', 'lora']) {
    const folder = join(out, `distilroberta-base-${method}`);
    const model = await owned(Cloze.loadPeft(folder, backbone, cloze));
    console.log(method, await expectScores(model, backbone, referenceIn(folder)));
    await model.dispose();
  }
});

test('our adapters have their scores in PEFT', async ({ skip }) => {
  if (!python) return skip('IE_PROMPT_PYTHON is unset.');
  const prompt = { template: template`${soft(3)}${field('text')}${mask}`, softFirst: true, tune: 'prompt' };
  const methods = [prompt, { ...prompt, encoder: lstm({ hidden: 8 }) }, { tune: 'lora' }];
  const made = [];
  for (const name of [fixture('t5'), fixture('flan-t5'), REAL]) {
    const backbone = await loadBackbone(name, quiet);
    const optimizer = adamW({ rate: 0.5 / backbone.width });
    for (const method of methods) {
      const [model, folder] = [await owned(Cloze.create(backbone, { ...cloze, ...method })), scratchFolder()];
      await train(model, [{ text: 'He died.', label: 'teacher' }], { optimizer });
      await model.savePeft(folder);
      made.push({ model, backbone, folder });
    }
  }
  const references = JSON.parse(peft('score', ...made.map(({ folder }) => folder)));
  for (const [i, { model, backbone }] of made.entries()) {
    console.log(backbone.name, await expectScores(model, backbone, references[i]));
    await model.dispose();
  }
});
