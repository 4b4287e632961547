import { readSafetensors, writeSafetensors } from '@ie-prompt/backbones';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { expectRefusal, fixture, scratchFolder } from '../../backbones/test/scratch.js';
import * as core from '../src/index.js';
import { cloze, distance, expectScores, referenceIn } from './peft-cloze.js';
import { expectClose, owned, quiet, tinyCloze } from './tiny.js';

const { Cloze, field, lora, mask, prefix, Seq2Seq, soft, template } = core;
const adapter = (name) => fileURLToPath(new URL(`fixtures/peft/${name}`, import.meta.url));
const tiny = (name = 'roberta') => core.loadBackbone(fixture(name), quiet);
const weightsIn = (folder) => join(folder, 'adapter_model.safetensors');

describe.each(['roberta', 't5'])('on %s', (name) => {
  test.each(['prompt', 'p-tuning', 'lora'])("%s has PEFT's scores, also when it is written again", async (method) => {
    const [backbone, folder, copy] = [await tiny(name), adapter(`${name}-${method}`), scratchFolder()];
    const model = await owned(Cloze.loadPeft(folder, backbone, cloze));
    await expectScores(model, backbone, referenceIn(folder));
    await model.savePeft(copy);
    expect(await distance(await owned(Cloze.loadPeft(copy, backbone, cloze)), referenceIn(folder))).toBeLessThan(1e-3);
    await expectRefusal(model.savePeft(copy), /already holds an adapter/);
  });

  test('a prefix has the scores that transformers gives with those keys and values', async () => {
    const [backbone, reference] = [await tiny(name), referenceIn(adapter(`${name}-prefix`))];
    const model = await owned(Cloze.create(backbone, { ...cloze, adapters: [prefix({ length: reference.length })] }));
    Object.values(model.backbone.adapters.get('prefix').parameters).forEach((own, i) => own.set(reference.prefix[i]));
    await expectScores(model, backbone, reference);
  });
});

test('an adapter decodes in Seq2Seq, and is kept in a bundle', async () => {
  const [folder, backbone, definition] = [scratchFolder(), await tiny('t5'), { template: template`${field('text')}` }];
  const write = async (model) => (await owned(model)).predict([{ text: 'Rebels shelled the port.' }], { maxTokens: 3 });
  const model = await Seq2Seq.loadPeft(adapter('t5-lora'), backbone, definition);
  await model.save(folder);
  const written = await write(model);
  expect(await write(Seq2Seq.load(folder, quiet))).toEqual(written);
  expect(await write(Seq2Seq.create(backbone, definition))).not.toEqual(written);
});

describe('reading', () => {
  async function changed(settings, rename = (name) => name) {
    const folder = scratchFolder();
    cpSync(adapter('roberta-lora'), folder, { recursive: true });
    const path = join(folder, 'adapter_config.json');
    writeFileSync(path, `\uFEFF${JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), ...settings })}`);
    const weights = [...(await readSafetensors(weightsIn(folder)))].map(([name, weight]) => [rename(name), weight]);
    await writeSafetensors(weightsIn(folder), new Map(weights));
    return owned(Cloze.loadPeft(folder, await tiny(), cloze));
  }

  test('takes the names of a bare encoder', async () => {
    const model = await changed({}, (name) => name.replace('.roberta.', '.'));
    expect(await distance(model, referenceIn(adapter('roberta-lora')))).toBeLessThan(1e-3);
  });

  test.each(['Owner/RoBERTa', 'C:\\models\\roberta\\', '/hub/models--owner--roberta/snapshots/0a1b', null])(
    'takes an adapter whose backbone was named %j',
    async (name) => {
      const model = await changed({ base_model_name_or_path: name });
      expect(await distance(model, referenceIn(adapter('roberta-lora')))).toBeLessThan(1e-3);
    },
  );

  test.each(['prompt', 'p-tuning', 'lora'])("refuses RoBERTa's %s on BERT", async (method) =>
    expectRefusal(Cloze.loadPeft(adapter(`roberta-${method}`), await tiny('bert'), cloze), /trained on .*roberta/),
  );

  test.each([
    [{ base_model_name_or_path: 'distilroberta' }, /trained on distilroberta/],
    [{ peft_type: 'IA3' }, /"peft_type": "IA3"/],
    [{ use_dora: true }, /"use_dora": true/],
    [{ alpha_pattern: { query: 4 } }, /alpha_pattern/],
    [{ modules_to_save: ['classifier'] }, /modules_to_save/],
    [{ init_lora_weights: 'pissa' }, /pissa/],
    [{ bias: 'all' }, /"bias"/],
    [{ r: 3 }, /of another shape/],
  ])('refuses %j', (settings, message) => expectRefusal(changed(settings), message));

  test('refuses other folders, backbones and templates', async () => {
    const backbone = await tiny();
    await expectRefusal(Cloze.loadPeft(scratchFolder(), backbone, cloze), /no adapter_config.json/);
    await expectRefusal(
      Cloze.loadPeft(adapter('t5-lora'), backbone, cloze),
      /trained on .*t5, and the backbone is .*roberta/,
    );
    const softly = { ...cloze, template: template`${soft()}${field('text')}${mask}` };
    await expectRefusal(Cloze.loadPeft(adapter('roberta-prompt'), backbone, softly), /without soft tokens/);
  });
});

const leading = { ...cloze, template: template`${soft(2)}${field('text')}${mask}`, tune: 'prompt', softFirst: true };
test.each([undefined, core.lstm({ hidden: 4 })])(
  "the masked template's soft tokens are not written: %#",
  async (encoder) => {
    const [folder, inputs] = [scratchFolder(), [{ text: 'He died.' }]];
    const model = await tinyCloze({
      ...leading,
      encoder,
      masked: template`${soft(3, { name: 'own' })}${field('words')}`,
    });
    await model.savePeft(folder);
    expect(JSON.parse(readFileSync(join(folder, 'adapter_config.json'), 'utf8')).num_virtual_tokens).toBe(2);
    const read = await owned(Cloze.loadPeft(folder, await tiny(), cloze));
    expectClose(await read.predict(inputs), await model.predict(inputs));
  },
);

test.each([
  [{ ...leading, tune: 'full' }, /weights of the backbone/],
  [{ ...leading, softFirst: false }, /softFirst/],
  [{ tune: 'prompt' }, /before the input/],
  [{ ...leading, adapters: [lora()] }, /both LoRA and soft tokens/],
  [{ ...cloze, adapters: [prefix()] }, /adapters.prefix/],
  [{ ...leading, tokens: { S1: 'Ida' } }, /prompt.tokens/],
  [{ ...leading, verbalizer: core.prototypes(['a', 'b']) }, /verbalizer.points/],
  [{ ...cloze, tune: 'prompt' }, /neither/],
])('writing refuses what PEFT cannot hold: %#', async (definition, message) => {
  await expectRefusal((await tinyCloze(definition)).savePeft(scratchFolder()), message);
});
