import { fail } from '../errors.js';
import type { Example } from '../examples.js';
import { linesOf, wholeText } from '../input/source.js';
import { parseTranscript } from '../input/transcript.js';
import { defined } from '../input/validate.js';
import type { FileFormat } from './format.js';

/** Plain text as the input of a prediction: a document, or a transcript whose pairs are to be proposed. */
export function exampleOf(text: string, forRelations: boolean): Example {
  if (!forRelations) return { text, events: [] };
  const turns = parseTranscript(text);
  return turns.some(({ speaker }) => speaker !== '') ? { turns, pairs: [], raw: true } : { text, pairs: [], raw: true };
}

function refuseLabels(where: string, labelled: boolean): void {
  if (labelled)
    fail(where, 'plain text has no labels, so it serves only as input to a prediction. Give labelled data.');
}

function checked(where: string, text: string): string {
  if (text.includes('\0')) fail(where, 'the file has zero bytes, so it is not UTF-8 text. Save it as UTF-8.');
  return text;
}

/** A file without labels, as one example: a document for events, or a transcript for relations. */
export const plain: FileFormat = {
  recognises: ({ name, record }, { labelled }) => !labelled && record === undefined && !/\.xml$/i.test(name),
  async *read(source, { labelled, kind, document }) {
    const where = source.name;
    refuseLabels(where, labelled);
    const text = checked(where, await wholeText(source));
    yield { where, parse: () => [defined({ id: document, ...exampleOf(text, kind === 'relations') })] };
  },
};

/** An example on each line, given as soon as the line ends. Sentences that are typed at a terminal are read so. */
export const plainLines: FileFormat = {
  recognises: ({ record, typed }, { labelled, kind }) =>
    !labelled && record === undefined && typed && kind === 'events',
  async *read(source, { labelled, kind }) {
    refuseLabels(source.name, labelled);
    for await (const { line, where } of linesOf(source))
      yield { where, parse: () => [exampleOf(checked(where, line), kind === 'relations')] };
  },
};
