import { Parse, Pipeline } from '@ie-prompt/core';
import { kept } from '@ie-prompt/kept';
import { kipt } from '@ie-prompt/kipt';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { fixture, scratchFolder } from '../packages/backbones/test/scratch.js';
import { owned } from '../packages/core/test/tiny.js';
import { examplesOf, start, succeeded } from './programs.js';
import { repository } from './workspaces.js';

const python = process.env.IE_PROMPT_PYTHON;

/** Trains for a few steps, so that no layer is still at its start. Gives the pipeline, and a way to run its export. */
async function exported(task, settings) {
  const [examples, bundle] = [examplesOf(task.name), scratchFolder()];
  const all = { maxSteps: 3, batchSize: 4, rate: 1e-3, warmup: 0, precision: 'fp32', ...settings };
  const pipeline = await owned(Pipeline.train(task, examples, { dev: examples.slice(0, 1), settings: all }));
  await pipeline.save(bundle);
  async function inPython(inputs, precision) {
    const out = scratchFolder();
    await succeeded(start(task.name, 'export', bundle, '--out', out, '--precision', precision));
    const script = join(repository, 'tools/export_reference.py');
    return JSON.parse(execFileSync(python, [script, out], { input: JSON.stringify(inputs), encoding: 'utf8' }));
  }
  return { pipeline, inPython };
}

function expectClose(found: number[], expected: number[]) {
  expect(found).toHaveLength(expected.length);
  expect(Math.max(...expected.map((value, i) => Math.abs(value - found[i])))).toBeLessThan(1e-3);
}

describe.skipIf(!python)("with IE_PROMPT_PYTHON, Python's onnxruntime reproduces from the exported files", () => {
  test.each([
    [{ backbone: 'distilbert/distilroberta-base', tune: 'lora' }, ['fp32', 'int8']],
    [{ backbone: fixture('bert'), shared: true, head: 'sigmoid' }, ['fp32']],
  ])("KEPT's scores, with %j", async (settings, precisions) => {
    const { pipeline, inPython } = await exported(kept, settings);
    const examples = examplesOf('kept')
      .filter(({ turns }) => turns?.every(({ speaker }) => !speaker.includes(',')))
      .slice(0, 6);
    examples[0].turns[0].text += ' Is <mask> or [MASK] a word, Zoë?';
    const predict = vi.spyOn(pipeline.system.model, 'predict');
    for (const precision of precisions) {
      await pipeline.predict(examples, { precision });
      const expected = (await predict.mock.results.at(-1).value).flatMap(({ scores }) => Object.values(scores));
      expectClose((await inPython(examples, precision)).flatMap(Object.values), expected);
    }
  });

  test.each([
    [{ backbone: 'google-t5/t5-small', tune: 'lora' }, ['fp32', 'int8']],
    [{ backbone: fixture('flan-t5') }, ['fp32']],
  ])("KiPT's scores, with %j", async (settings, precisions) => {
    const { pipeline, inPython } = await exported(kipt, settings);
    const predict = vi.spyOn(pipeline.system.model, 'predict');
    const examples = [...examplesOf('kipt').slice(0, 5), { text: 'The </s> war in Győr ended.', events: [] }];
    for (const precision of precisions) {
      await pipeline.predict(examples, { precision });
      const [[prompts, { grammar }], outputs] = [predict.mock.lastCall, await predict.mock.results.at(-1).value];
      // An event's score is the product of these probabilities.
      const inputs = prompts.map((prompt, i) => {
        const [parse, { tokens }] = [new Parse(grammar(prompt)), outputs[i]];
        const allowed = tokens.map((token) => [parse.allowed, parse.push(token)][0]);
        return { knowledge: prompt.knowledge, text: prompt.text, tokens, allowed };
      });
      const expected = outputs.flatMap(({ probabilities }) => probabilities);
      expectClose((await inPython(inputs, precision)).flat(), expected);
    }
  });
});
