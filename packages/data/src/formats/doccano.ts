import { z } from 'zod';
import { fail } from '../errors.js';
import { fromAnnotation } from '../input/pairs.js';
import { defined, hasKeys, identifier, offset, optional, validate, words } from '../input/validate.js';
import { jsonFormat } from './format.js';

const triple = z
  .tuple([offset, offset, words], 'expected [start, end, type], as a sequence labelling project exports')
  .transform(([start, end, type]) => ({ type, start, end }));
const entity = z
  .object({ id: optional(identifier), label: words, start_offset: offset, end_offset: offset })
  .transform(({ id, label, start_offset, end_offset }) => ({ id, type: label, start: start_offset, end: end_offset }));

const annotated = z.object({
  id: optional(identifier),
  text: z.string(),
  label: optional(z.array(triple)),
  labels: optional(z.array(triple)),
  entities: optional(z.array(entity)),
  relations: optional(z.array(z.object({ from_id: identifier, to_id: identifier, type: words }))),
});

const hasList = (record: unknown, key: string) => hasKeys(record, key) && Array.isArray(record[key]);

export const doccano = jsonFormat({
  recognises: (record) =>
    hasKeys(record, 'text') &&
    !['events', 'pairs'].some((key) => hasKeys(record, key)) &&
    ['label', 'labels', 'entities'].some((key) => hasList(record, key)),
  hasRelations: (record) =>
    hasKeys(record, 'relations') && Array.isArray(record.relations) && record.relations.length > 0,
  parse(value, { where, labelled, kind }) {
    const { id, text, label, labels, entities, relations } = validate(annotated, value, where);
    const stated = entities ?? label ?? labels;
    if (labelled && !stated) fail(where, '"label" or "entities" is missing. Write [] for a text without any.');
    const spans = (stated ?? []).map((span) => ({ ...span, where }));
    const links = (relations ?? []).map(({ from_id, to_id, type }) => ({ type, head: from_id, tail: to_id, where }));
    return [
      defined({ id, ...fromAnnotation({ text, spans, links: kind === 'relations' ? links : undefined }, where) }),
    ];
  },
});
