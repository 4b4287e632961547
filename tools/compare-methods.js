/**
 * Trains every kind of prompt and verbalizer on one small task, and prints the table in docs/prompts.md.
 *
 *     npm run build && node tools/compare-methods.js [--backbone NAME] [--threads N] [--seed N] [METHOD...]
 */
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import * as core from '@ie-prompt/core';

const { adamW, Cloze, expandedVerbalizer, field, lstm, mask, mlp, prefix, prototypes, soft, template, verbalizer } =
  core;

const { values: flags, positionals: chosen } = parseArgs({
  allowPositionals: true,
  options: {
    backbone: { type: 'string', default: 'distilbert/distilroberta-base' },
    threads: { type: 'string' },
    seed: { type: 'string', default: '0' },
  },
});
const seed = Number(flags.seed);
const SHOTS = 12;

const words = {
  'Conflict:Attack': 'attack',
  'Conflict:Demonstrate': 'protest',
  'Contact:Meet': 'meeting',
  'Justice:Arrest-Jail': 'arrest',
  'Life:Die': 'death',
  'Life:Injure': 'injury',
  'Personnel:End-Position': 'resignation',
  'Transaction:Transfer-Ownership': 'purchase',
};

/** The sample sentences that have events of exactly one type. */
async function read(split) {
  const path = fileURLToPath(new URL(`../examples/kipt/data/${split}.jsonl`, import.meta.url));
  const all = await core.collect(core.readEvents(path));
  const single = all.filter(({ events }) => new Set(events.map(({ type }) => type)).size === 1);
  return single.map((example) => ({ ...example, label: example.events[0].type }));
}
const [all, dev, test] = await Promise.all(['train', 'dev', 'test'].map(read));
const examples = core.sampleShots(all, { shots: SHOTS, seed });

const text = field('text');
const plain = template`${text} This is about ${mask}.`;
const softly = (init) => template`${text}${soft(3, { init })}${mask}.`;

/** Without a rate, nothing is trained. */
const methods = {
  'fixed words': {},
  'fixed words, calibrated': { calibrated: true },
  'WordNet words': { verbalizer: expandedVerbalizer(words) },
  'WordNet words, calibrated': { verbalizer: expandedVerbalizer(words), calibrated: true },
  'trainable words': { rate: 3e-3, verbalizer: verbalizer(words, { trainable: true }) },
  prototypes: { rate: 3e-3, verbalizer: prototypes(Object.keys(words)) },
  'soft tokens from words': { rate: 0.1, template: softly({ text: 'This is about' }) },
  'soft tokens from the vocabulary': { rate: 0.1, template: softly('vocabulary') },
  'soft tokens at random': { rate: 0.1, template: softly('random') },
  'soft tokens, MLP': { rate: 1e-3, template: softly('random'), encoder: mlp({ hidden: 128 }) },
  'soft tokens, LSTM': { rate: 3e-3, template: softly('random'), encoder: lstm() },
  prefixes: { rate: 0.03, adapters: [prefix()] },
  LoRA: { rate: 1e-3, tune: 'lora' },
  'full tuning': { rate: 3e-5, tune: 'full' },
};

async function savedBytes(model) {
  const folder = mkdtempSync(join(tmpdir(), 'ie-prompt-'));
  try {
    await model.save(folder);
    return readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const backbone = await core.loadBackbone(flags.backbone, { threads: flags.threads && Number(flags.threads) });
const percent = (share) => (100 * share).toFixed(1);
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);

console.log(`${flags.backbone}: ${examples.length} sentences to train on, ${dev.length} dev, ${test.length} test\n`);
row('Method', 'Rate', 'Test, before', 'Dev', 'Test', 'Seconds', 'Saved kB');
console.log('|---|--:|--:|--:|--:|--:|--:|');
for (const [name, { rate, ...own }] of Object.entries(methods)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const definition = { template: plain, verbalizer: verbalizer(words), tune: 'prompt', seed, ...own };
  const model = await Cloze.create(backbone, definition);
  const before = await model.evaluate(test);
  const start = performance.now();
  if (own.calibrated) await model.calibrate(examples);
  if (rate) await core.train(model, examples, { epochs: 2, batchSize: 4, seed, optimizer: adamW({ rate }) });
  const seconds = (performance.now() - start) / 1000;
  const scores = [before, await model.evaluate(dev), await model.evaluate(test)].map(percent);
  row(
    name,
    rate ?? '',
    ...scores,
    seconds.toFixed(1),
    Math.ceil((await savedBytes(model)) / 1000).toLocaleString('en'),
  );
  await model.dispose();
}
