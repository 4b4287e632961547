import { floats, ints, runOnnx } from '@ie-prompt/engine';
import * as tf from '@tensorflow/tfjs-core';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectRefusal, fixture, scratchFolder } from '../../backbones/test/scratch.js';
import * as ie from '../src/index.js';
import { dealExamples, expectClose, owned, quiet, tinyCloze } from './tiny.js';

/** As if it had been trained: LoRA and residual layers start as no change, which an export could drop unnoticed. */
function disturb(model) {
  const random = ie.createRandom(0, 'test');
  for (const parameter of Object.values(model.ownParameters))
    if (parameter.trainable) parameter.set(parameter.data.map((value) => value + 0.3 * random.normal()));
  return model;
}

const describedIn = (folder) => JSON.parse(readFileSync(join(folder, 'description.json'), 'utf8'));
const first = { template: ie.template`${ie.field('text')}${ie.sep} ${ie.field('head')}`, readFirst: true };

test.each([
  ['roberta', 'a soft prompt through an LSTM', { encoder: ie.lstm({ hidden: 4 }) }],
  ['roberta', 'shared encoding and a prefix', { shared: true, adapters: [ie.prefix()] }],
  ['roberta', 'the first token', first],
  ['bert', 'LoRA and several labels', { tune: 'lora', multiLabel: true }],
  ['t5', 'a prefix and a field encoder', { adapters: [ie.prefix()], fieldEncoders: { text: ie.mlp() } }],
])('a cloze on %s with %s is exported with its own scores', async (backbone, _, definition) => {
  const model = disturb(await tinyCloze(definition, fixture(backbone)));
  for (const precision of definition.shared ? ['fp32'] : ['fp32', 'int8'])
    expect((await model.export(scratchFolder(), { precision })).difference).toBeLessThan(1e-5);
});

test('shared encoding is not exported in int8', async () => {
  const model = await tinyCloze({ shared: true });
  await expectRefusal(model.export(scratchFolder(), { precision: 'int8' }), /shared encoding.*fp32/);
});

test('a file takes other batches and lengths than it was traced with, and padding changes nothing', async () => {
  const [model, folder] = [disturb(await tinyCloze({ tokens: { S1: 'Ida' } })), scratchFolder()];
  await model.export(folder);
  const { template, tokens, padId, labels } = describedIn(folder);
  const inputs = [...dealExamples, { text: [{ token: 'S1' }, ' left. '.repeat(9)], head: 'Ida', tail: 'Bo' }];
  const softIds = template.find(({ ids }) => ids?.length === 2).ids;
  const idOf = ({ token }) => (typeof token === 'number' ? token : (tokens[token] ?? softIds[token.at(-1)]));
  const rows = (await model.fill(inputs)).map(({ slots }) => slots.map(idOf));
  const length = 3 + Math.max(...rows.map((row) => row.length));
  const grid = (cell) =>
    ints(
      rows.flatMap((row) => Array.from({ length }, (_, i) => cell(row[i]))),
      5,
      length,
    );
  const feeds = { input_ids: grid((id) => id ?? padId), attention_mask: grid((id) => Number(id !== undefined)) };
  const { probabilities } = await runOnnx(join(folder, 'model.onnx'), feeds);
  const expected = (await model.predict(inputs)).flatMap(({ scores }) => labels.map((label) => scores[label]));
  expectClose([...probabilities.data], expected);
});

test.each(['t5', 'flan-t5'])('%s is exported as an encoder and a decoder, in fp32 and in int8', async (name) => {
  const definition = { template: ie.template`${ie.soft(3)}${ie.field('text')}`, tune: 'lora', encoder: ie.mlp() };
  const model = disturb(await owned(ie.Seq2Seq.create(await ie.loadBackbone(fixture(name), quiet), definition)));
  const [exact, small] = [scratchFolder(), scratchFolder()];
  const { files, difference } = await model.export(exact);
  expect(files).toEqual(['decoder.onnx', 'description.json', 'encoder.onnx', 'tokenizer.json']);
  expect(difference).toBeLessThan(1e-5);
  expect((await model.export(small, { precision: 'int8' })).difference).toBeLessThan(1e-5);
  expect(readFileSync(join(small, 'decoder.onnx'), 'latin1')).toContain('MatMulInteger');

  const feeds = {
    decoder_input_ids: ints([0], 1, 1),
    encoder_states: floats(new Float32Array(7 * model.backbone.width), 1, 7, model.backbone.width),
    attention_mask: ints(Array(7).fill(1), 1, 7),
  };
  const { logits } = await runOnnx(join(small, 'decoder.onnx'), feeds);
  expect(logits.shape).toEqual([1, 1, model.backbone.config.vocab_size]);
  expect(describedIn(small).files['decoder.onnx'].outputs.logits.shape).toEqual(['batch', 'steps', logits.shape[2]]);
});

test('an export that differs from its model is refused, and leaves nothing', async () => {
  // The layer is another one once the file has been written.
  const folder = scratchFolder();
  const isWritten = () => readdirSync(folder, { recursive: true }).some((name) => name.endsWith('.onnx'));
  const apply = (states) => tf.mul(tf.slice(states, [0, 0], [-1, 2]), isWritten() ? 1 : -1);
  const model = await tinyCloze({
    verbalizer: { kind: 'odd', labels: ['a', 'b'], build: () => ({ parameters: {}, apply }) },
  });
  await expect(model.export(folder)).rejects.toThrow(/differs from the model's/);
  expect(readdirSync(folder)).toEqual([]);
});

test('an export replaces only an export, and only when asked to', async () => {
  const [model, folder, bundle] = [await tinyCloze(), scratchFolder(), scratchFolder()];
  writeFileSync(join(folder, 'notes.txt'), 'mine');
  await model.export(folder);
  const { size } = statSync(join(folder, 'model.onnx'));
  await expectRefusal(model.export(folder), /already holds .*--overwrite/);
  await model.export(folder, { overwrite: true, precision: 'int8' });
  expect(statSync(join(folder, 'model.onnx')).size).not.toBe(size);
  expect(readdirSync(folder)).toEqual(['description.json', 'model.onnx', 'notes.txt', 'tokenizer.json']);
  for (const [where, name] of [
    [folder, 'encoder.onnx'],
    [scratchFolder(), 'description.json'],
    [scratchFolder(), 'tokenizer.json'],
  ]) {
    writeFileSync(join(where, name), '{}');
    await expectRefusal(model.export(where, { overwrite: true }), new RegExp(`${name} is not ie-prompt's own`));
  }
  await model.save(bundle);
  await expectRefusal(model.export(bundle, { overwrite: true }), /holds a bundle/);
});
