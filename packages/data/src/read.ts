import { fail, InputError } from './errors.js';
import { kindOf, type EventExample, type Example, type Kind, type RelationExample } from './examples.js';
import type { Format } from './formats/index.js';
import { parseNative } from './formats/native.js';
import { exampleOf } from './formats/plain.js';
import { entriesOf, nameOf } from './recognise.js';

export interface ReadOptions {
  /** The format, where it should not be recognised from the file. */
  from?: Format;
  /** False for the input of a prediction: labels may be missing, and plain text is accepted. True by default. */
  labelled?: boolean;
  /** The kind to read from a format that holds both. A file of the other kind is an error. */
  kind?: Kind;
  /** In a Label Studio export, the id of the annotator whose labels count. */
  annotator?: string;
  /** Told of whatever was mended or passed over. By default it goes to stderr. */
  onWarning?: (message: string) => void;
}

function checkKind(example: Example, kind: Kind | undefined, where: string): void {
  if (kind === undefined || kindOf(example) === kind) return;
  fail(where, `this example is labelled for ${kindOf(example)}, but ${kind} are needed. Give data with ${kind} only.`);
}

/** Each example with its place. After `onProblem` has been told of a bad record, the reading goes on. */
export async function* locatedExamples(
  path: string,
  { from, labelled = true, kind, annotator, onWarning = console.warn }: ReadOptions,
  onProblem?: (problem: InputError) => void,
): AsyncGenerator<{ example: Example; where: string }> {
  const warn = (where: string, message: string) => onWarning(`${where}: ${message}`);
  let fileKind = kind;
  let empty = true;
  for await (const entry of entriesOf(path, from, { labelled, kind, annotator, warn })) {
    try {
      for (const example of await entry.parse()) {
        checkKind(example, (fileKind ??= kindOf(example)), entry.where);
        empty = false;
        yield { example, where: entry.where };
      }
    } catch (error) {
      if (!onProblem || !(error instanceof InputError)) throw error;
      empty = false;
      onProblem(error);
    }
  }
  if (empty && labelled) fail(nameOf(path), 'there are no labelled examples here. Check the path and the export.');
}

/** The examples of a file, a folder or standard input ('-'), all of one kind. */
export async function* readExamples(path: string, options: ReadOptions = {}): AsyncGenerator<Example> {
  for await (const { example } of locatedExamples(path, options)) yield example;
}

export function readEvents(path: string, options: Omit<ReadOptions, 'kind'> = {}): AsyncGenerator<EventExample> {
  return readExamples(path, { ...options, kind: 'events' }) as AsyncGenerator<EventExample>;
}

export function readRelations(path: string, options: Omit<ReadOptions, 'kind'> = {}): AsyncGenerator<RelationExample> {
  return readExamples(path, { ...options, kind: 'relations' }) as AsyncGenerator<RelationExample>;
}

/**
 * One value in the native format, such as an item of a request, or plain text where it is not `labelled`. `where` is
 * what messages call it.
 */
export function parseExample<K extends Kind = Kind>(
  value: unknown,
  { where, kind, labelled = true }: { where: string; kind?: K; labelled?: boolean },
): { events: EventExample; relations: RelationExample }[K] {
  const isText = typeof value === 'string' && !labelled;
  const example = isText ? exampleOf(value, kind === 'relations') : parseNative(value, { where, kind, labelled });
  checkKind(example, kind, where);
  return example as EventExample & RelationExample;
}
