import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { parse } from 'node:path';
import { fail, InputError, quote } from './errors.js';
import type { CorpusFormat, Entry, FileFormat, Opening, Request } from './formats/format.js';
import { formats, type Format } from './formats/index.js';
import { filesUnder } from './input/files.js';
import { jsonRecords, parseJson } from './input/json-records.js';
import { failOnFile, fileSource, lineBreak, pipeSource, type Source } from './input/source.js';

const all: (FileFormat | CorpusFormat)[] = Object.values(formats);
const corpusFormats = all.filter((format) => 'endings' in format);
const fileFormats = all.filter((format) => 'recognises' in format);
const formatNames = Object.keys(formats).join(', ');

const openingSize = 16_000;
const dataEndings = /\.(jsonl?|ndjson|[ct]sv|conll|bio|iob2?|txt)$/i;

export const nameOf = (path: string) => (path === '-' ? 'stdin' : path);

/** Looks no further into JSON than its first record, so that a pipe is answered line by line. */
async function openingOf(source: Source): Promise<Opening | undefined> {
  const { name } = source;
  const typed = name === nameOf('-') && process.stdin.isTTY === true;
  const isJson = (start: string) => /\.(jsonl?|ndjson)$/i.test(name) || /^(\{|\[\s*[[{\]])/.test(start);
  let start = '';
  for await (const chunk of source.peek()) {
    start = (start + chunk).trimStart();
    if (start.length >= openingSize || isJson(start) || (typed && start !== '')) break;
  }
  if (!isJson(start)) return start === '' ? undefined : { name, typed, lines: start.split(lineBreak) };
  for await (const record of jsonRecords(name, source.peek()))
    return { name, typed, record: parseJson(record), lines: [] };
  return undefined;
}

/** Gives nothing for a file without content. */
async function formatOf(source: Source, request: Request): Promise<FileFormat | undefined> {
  const opening = await openingOf(source);
  if (!opening) return undefined;
  const format = fileFormats.find((candidate) => candidate.recognises(opening, request));
  if (format) return format;
  const { record, lines } = opening;
  const found =
    typeof record === 'object' && record !== null
      ? `a record with the keys ${quote(Object.keys(record).join(', '))}`
      : quote(lines[0] ?? JSON.stringify(record));
  fail(
    source.name,
    `it starts with ${found}, which fits no format of ${request.labelled ? 'labelled data' : 'input'}. ` +
      `Native data has "text" and "events", or "turns" and "pairs". Name another format with --from: ${formatNames}.`,
  );
}

async function* entriesOfFile(
  source: Source,
  chosen: FileFormat | undefined,
  request: Request & { document?: string },
) {
  const format = chosen ?? (await formatOf(source, request));
  if (format) yield* format.read(source, request);
}

function formatNamed(name: string): FileFormat | CorpusFormat {
  if (Object.hasOwn(formats, name)) return formats[name as Format];
  throw new InputError(`There is no format ${quote(name)}. Choose one of: ${formatNames}.`);
}

/** The records of a file, a folder or standard input ('-'), each in the format that it turns out to have. */
export async function* entriesOf(path: string, from: Format | undefined, request: Request): AsyncGenerator<Entry> {
  const chosen = from === undefined ? undefined : formatNamed(from);
  const stats = path === '-' ? undefined : await stat(path).catch((error) => failOnFile(path, error));
  const inFolder = stats?.isDirectory() ? await filesUnder(path) : undefined;

  const holds = (format: CorpusFormat) => (inFolder ?? [path]).some((file) => format.endings.test(file));
  const format = chosen ?? corpusFormats.find(holds);
  if (format && 'endings' in format) {
    if (!stats) fail(nameOf(path), 'this format keeps text and labels in separate files. Give their folder.');
    const paths = inFolder?.filter((file) => format.endings.test(file)) ?? [path];
    yield* format.read(paths, { ...request, path });
  } else if (inFolder) {
    for (const file of inFolder.filter((name) => dataEndings.test(name))) {
      yield* entriesOfFile(fileSource(file), format, { ...request, document: parse(file).name });
    }
  } else {
    const bytes = () => (stats ? createReadStream(path) : process.stdin);
    yield* entriesOfFile(stats?.isFile() ? fileSource(path) : pipeSource(nameOf(path), bytes()), format, request);
  }
}
