import { z } from 'zod';
import type { Example, Kind } from '../examples.js';
import { jsonRecords, parseJson } from '../input/json-records.js';
import type { Source } from '../input/source.js';
import { optional } from '../input/validate.js';

/** What the caller wants of a file. */
export interface Request {
  labelled: boolean;
  kind?: Kind;
  annotator?: string;
  warn(this: void, where: string, message: string): void;
}

export interface Place extends Request {
  /** The file and line, for messages. */
  where: string;
}

/** One record of a file. It is parsed apart from the reading, so that a bad one need not hide those after it. */
export interface Entry {
  where: string;
  parse(): Example[] | Promise<Example[]>;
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
}

/** A format in which each document is several files. */
export interface CorpusFormat {
  /** The endings of the files that stand for a document. */
  endings: RegExp;
  read(paths: string[], request: Request & { path: string }): AsyncIterable<Entry> | Iterable<Entry>;
}

/** A format of JSON records, in an array or one on each line. */
export function jsonFormat(format: {
  recognises(record: unknown): boolean;
  parse(record: unknown, place: Place): Example[];
  /** For a format that holds either kind: whether this record shows that the file is about relations. */
  hasRelations?: (record: unknown) => boolean;
}): FileFormat {
  async function kindIn(source: Source): Promise<Kind | undefined> {
    if (!format.hasRelations) return undefined;
    for await (const record of jsonRecords(source.name, source.peek())) {
      if (format.hasRelations(parseJson(record))) return 'relations';
    }
    return 'events';
  }
  return {
    recognises: ({ record }) => record !== undefined && format.recognises(record),
    async *read(source, request) {
      const kind = request.kind ?? (await kindIn(source));
      for await (const record of jsonRecords(source.name, source.read())) {
        const { where } = record;
        yield { where, parse: () => format.parse(parseJson(record), { ...request, kind, where }) };
      }
    },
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
