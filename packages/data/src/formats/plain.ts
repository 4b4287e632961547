import { fail } from '../errors.js';
import type { Example } from '../examples.js';
import { wholeText } from '../input/source.js';
import { parseTranscript } from '../input/transcript.js';
import { defined } from '../input/validate.js';
import type { FileFormat } from './format.js';

function exampleOf(text: string, forRelations: boolean): Example {
  if (!forRelations) return { text, events: [] };
  const turns = parseTranscript(text);
  return turns.some(({ speaker }) => speaker !== '') ? { turns, pairs: [] } : { text, pairs: [] };
}

/** A file without labels, as one example: a document for events, or a transcript for relations. */
export const plain: FileFormat = {
  recognises: ({ name, record }, { labelled }) => !labelled && record === undefined && !/\.xml$/i.test(name),
  async *read(source, { labelled, kind, document }) {
    const where = source.name;
    if (labelled)
      fail(where, 'plain text has no labels, so it serves only as input to a prediction. Give labelled data.');
    const text = await wholeText(source);
    if (text.includes('\0')) fail(where, 'the file has zero bytes, so it is not UTF-8 text. Save it as UTF-8.');
    yield { where, parse: () => [defined({ id: document, ...exampleOf(text, kind === 'relations') })] };
  },
};
