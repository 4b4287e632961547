/** A model as ONNX files, a tokenizer and a description. They take their place only once they have been checked. */
import { plainTokenizerJson, type Tokenizer } from '@ie-prompt/backbones';
import { InputError } from '@ie-prompt/data/errors';
import type { Precision } from '@ie-prompt/engine';
import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isBundle } from '../bundle-folder.js';
import type { PromptModel } from '../models/prompt-model.js';
import type { Prompt } from '../models/prompt.js';
import type { Writer } from './graphs.js';
import { exportedInputs } from './inputs.js';

export interface ExportOptions {
  /** fp32 by default. */
  precision?: Precision;
  /** Without it, a folder that holds a file of an export's is an error. */
  overwrite?: boolean;
  /** More for the description, such as how a task makes its fields. */
  about?: Record<string, unknown>;
}

export interface Exported {
  files: string[];
  /** The largest difference between a probability from the files and that from the model in fp32, on some samples. */
  difference: number;
}

const DESCRIPTION = 'description.json';
const OWN_FILE = /^((model|encoder|decoder)\.onnx(\.data)?|tokenizer\.json|description\.json)$/;

/** Rounding to int8 can tip an undecided model far, so that bound catches only a model that it breaks. */
const TOLERANCE = { fp32: 1e-3, int8: 0.25 };

const SAMPLES = ['The old mill burned down on Monday, and her brother fled.', 'Ida met Bo.', 'rain'];

const HOW_TO =
  'Fill in "template". A field is a text, or texts and named "tokens". Join each run of texts between two ids, trim ' +
  'its end, and encode it with tokenizer.json. Keep to "maxLength" by cutting the fields that have "truncate". Pad ' +
  'rows on the right with "padId", with 0 in "attention_mask". "field_ids", if it is an input, holds the "fieldId" of ' +
  'the field in whose text a token starts, and else 0.';

async function ownFilesIn(folder: string, overwrite?: boolean): Promise<string[]> {
  if (isBundle(folder)) throw new InputError(`${folder} holds a bundle. Export into a folder of its own.`);
  const taken = (await readdir(folder)).filter((name) => OWN_FILE.test(name));
  if (taken.length === 0 || overwrite) return taken;
  throw new InputError(
    `${folder} already holds ${taken[0]}. Choose another folder, or use --overwrite (in code, overwrite: true).`,
  );
}

export async function exportModel(
  { model, prompt, tokenizer, write }: { model: PromptModel; prompt: Prompt; tokenizer: Tokenizer; write: Writer },
  folder: string,
  { precision = 'fp32', overwrite, about }: ExportOptions = {},
): Promise<Exported> {
  await mkdir(folder, { recursive: true });
  const outdated = await ownFilesIn(folder, overwrite);
  const staging = await mkdtemp(join(folder, '.exporting-'));
  try {
    const fields = model.definition.template.parts.flatMap((part) => (part.kind === 'field' ? part : []));
    // A field that is never cut has to be short, to fit whatever `maxLength` is.
    const samples = SAMPLES.map((text) =>
      Object.fromEntries(fields.map(({ name, truncate }) => [name, truncate ? text : text.split(' ')[0]])),
    );
    const inputs = await exportedInputs(model, prompt, tokenizer);
    const filled = await model.fill(samples);
    const grid = inputs.gridOf(filled.map(({ slots }) => slots));
    const { files, facts, found, expected } = await write({ folder: staging, precision, inputs, samples, grid });

    const difference = Math.max(...expected.map((value, i) => Math.abs(value - found[i])));
    if (!(difference <= TOLERANCE[precision])) {
      const message = `In ${precision}, a probability from the export differs from the model's by ${difference.toPrecision(2)}.`;
      throw precision === 'int8' ? new InputError(`${message} Export it in fp32.`) : new Error(message);
    }

    const { template, tokens } = inputs;
    const description = {
      ...{ precision, files, input: HOW_TO, template, tokens },
      ...{ maxLength: model.maxLength, padId: tokenizer.special.pad, ...facts },
      example: { fields: samples[1], input_ids: [...inputs.gridOf([filled[1].slots]).input_ids.data] },
      ...about,
    };
    await writeFile(join(staging, 'tokenizer.json'), plainTokenizerJson(tokenizer));
    await writeFile(join(staging, DESCRIPTION), JSON.stringify(description, null, 2));
    const names = (await readdir(staging)).sort();
    for (const name of outdated) await rm(join(folder, name));
    for (const name of names) await rename(join(staging, name), join(folder, name));
    return { files: names, difference };
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
