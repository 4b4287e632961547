import { fail, quote } from '../errors.js';
import { checkSize, linesOf } from '../input/source.js';
import { fromTokens, type TokenSpan } from '../input/tokens.js';
import { defined } from '../input/validate.js';
import type { Entry, FileFormat } from './format.js';

interface Row {
  fields: string[];
  where: string;
}

const outside = new Set(['O', 'o', '0', '_', '-']);
const prefixed = /^([BIESLU])(?:[-_](.+))?$/;

const fieldsOf = (line: string) =>
  (line.includes('\t') ? line.split('\t') : line.split(' ')).map((field) => field.trim()).filter(Boolean);

const isTag = (field = '') => field === 'O' || prefixed.test(field);

/** `#` can be a token too, and then a tag follows it. */
const isComment = (line: string) => line.startsWith('#') && !line.includes('\t') && !isTag(fieldsOf(line).at(-1));

/** What the file has shown so far. A line that departs from it is damaged, and would be misread. */
interface Habits {
  columns?: number;
  prefixes?: boolean;
}

function spansOf(rows: Row[], habits: Habits): TokenSpan[] {
  const spans: TokenSpan[] = [];
  let open: TokenSpan | undefined;
  for (const [index, { fields, where }] of rows.entries()) {
    if (fields.length < 2) fail(where, `${quote(fields[0])} stands alone. Write a token and its tag on each line.`);
    if (fields.length !== (habits.columns ??= fields.length)) {
      fail(where, `this line has ${fields.length} columns, and the first has ${habits.columns}. Make them alike.`);
    }
    const tag = fields[fields.length - 1];
    if (outside.has(tag)) {
      open = undefined;
      continue;
    }
    const match = prefixed.exec(tag);
    if ((habits.prefixes ??= match !== null) !== (match !== null)) {
      fail(where, `the tag ${quote(tag)} is unlike those before it. Begin every tag but O with B- or I-, or none.`);
    }
    const [prefix, type] = match ? [match[1], match[2] ?? 'EVENT'] : ['S', tag];
    if (open?.type === type && 'IEL'.includes(prefix)) open.end = index + 1;
    else spans.push((open = { type, start: index, end: index + 1 }));
    if (!'BI'.includes(prefix)) open = undefined;
  }
  return spans;
}

/** A token on each line, with its tag last: BIO, IO, BIOES or BILOU, or bare types that mark one token each. */
export const conll: FileFormat = {
  recognises({ name, lines }) {
    const rows = lines.filter((line) => line.trim() !== '' && !isComment(line)).map(fieldsOf);
    const tags = rows.filter((fields) => fields.length > 1).map((fields) => fields.at(-1));
    const tagged = rows.length > 1 && tags.includes('O') && tags.filter(isTag).length >= rows.length / 2;
    return tagged || /\.(conll|bio|iob2?)$/i.test(name);
  },

  async *read(source, request) {
    const habits: Habits = {};
    let { document } = request;
    let documents = 0;
    let rows: Row[] = [];
    let size = 0;
    const sentence = (held: Row[], names: { document?: string }): Entry => {
      const { where } = held[0];
      const tokens = held.map(({ fields }) => fields[0]);
      return {
        where,
        parse: () => [defined({ ...names, ...fromTokens({ tokens, spans: spansOf(held, habits) }, where) })],
      };
    };
    for await (const { line, where } of linesOf(source)) {
      const fields = fieldsOf(line);
      const startsDocument = fields[0] === '-DOCSTART-';
      if (fields.length === 0 || startsDocument) {
        if (rows.length > 0) yield sentence(rows, { document });
        [rows, size] = [[], 0];
        if (startsDocument) document = `${request.document ?? source.name}#${++documents}`;
      } else if (rows.length > 0 || !isComment(line)) {
        rows.push({ fields, where });
        checkSize(rows[0].where, (size += line.length), 'record');
      }
    }
    if (rows.length > 0) yield sentence(rows, { document });
  },
};
