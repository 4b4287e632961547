import { z } from 'zod';
import type { Example, Kind } from '../examples.js';
import { jsonRecords, parseJson, soundRecords } from '../input/json-records.js';
import type { Source } from '../input/source.js';
import type { Unit } from '../input/spans.js';
import { optional } from '../input/validate.js';

/** What the caller wants of a file. */
export interface Request {
  labelled: boolean;
  kind?: Kind;
  annotator?: string;
  controls?: string[];
  training?: boolean;
  warn(this: void, where: string, message: string): void;
}

export interface Place extends Request {
  /** The file and line, for messages. */
  where: string;
  unit?: Unit;
}

/** One record of a file. It is parsed apart from the reading, so that a bad one need not hide those after it. */
export interface Entry {
  where: string;
  parse(unit?: Unit): Example[] | Promise<Example[]>;
}

/** What a format is recognised from: the first record of a JSON file, or the first lines of any other. */
export interface Opening {
  name: string;
  record?: unknown;
  lines: string[];
  /** It is being typed at a terminal, so this is only its first line. */
  typed: boolean;
}

/** A format in which one file holds both text and labels. */
export interface FileFormat {
  recognises(opening: Opening, request: Request): boolean;
  read(source: Source, request: Request & { document?: string }): AsyncIterable<Entry>;
  /** For a tool that exports a file for each annotator: reads the files of one folder as one. */
  readTogether?(sources: Source[], request: Request): AsyncIterable<Entry>;
}

/** A format in which each document is several files. */
export interface CorpusFormat {
  /** The endings of the files that stand for a document. */
  endings: RegExp;
  read(paths: string[], request: Request & { path: string }): AsyncIterable<Entry> | Iterable<Entry>;
}

/** The records that a file's conventions are settled from: all, or the first where a prediction waits on a pipe. */
export async function* recordsToSurvey(source: Source, { kind }: Request): AsyncGenerator<unknown> {
  for await (const record of soundRecords(source.name, source.peek())) {
    yield record;
    if (source.live && kind) return;
  }
}

export async function* jsonEntries(
  source: Source,
  request: Request,
  parse: (record: unknown, place: Place) => Example[],
): AsyncGenerator<Entry> {
  for await (const record of jsonRecords(source.name, source.read())) {
    const { where } = record;
    yield { where, parse: (unit) => parse(parseJson(record), { ...request, where, unit }) };
  }
}

/** A format of JSON records, in an array or one on each line, each of which can be read without the others. */
export function jsonFormat(format: {
  recognises(record: unknown): boolean;
  parse(this: void, record: unknown, place: Place): Example[];
}): FileFormat {
  return {
    recognises: ({ record }) => record !== undefined && format.recognises(record),
    read: (source, request) => jsonEntries(source, request, format.parse),
  };
}

/** A record's schema for labelled data, where `labels(item)` is a required list, and for input to a prediction. */
export function labelledOrNot<T>(
  build: (labels: <Item>(item: z.ZodType<Item>) => z.ZodType<Item[]>) => z.ZodType<T>,
): (request: { labelled: boolean }) => z.ZodType<T> {
  const strict = build((item) => z.array(item));
  const lenient = build((item) => optional(z.array(item)).transform((list) => list ?? []));
  return ({ labelled }) => (labelled ? strict : lenient);
}
