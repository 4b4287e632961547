import { z } from 'zod';
import { placeSpans } from '../input/spans.js';
import { defined, hasKeys, identifier, offset, optional, validate, words } from '../input/validate.js';
import { jsonFormat, labelledOrNot } from './format.js';

/** PHEE nests a span as mentions of fragments. A trigger has one of each. */
const only = <T>(item: z.ZodType<T>) => z.tuple([z.tuple([item])]).transform(([[value]]) => value);

const event = z.object({ event_type: words, Trigger: z.object({ text: only(z.string()), start: only(offset) }) });
const sentence = labelledOrNot((labels) =>
  z.object({
    id: optional(identifier),
    context: z.string(),
    annotations: labels(z.object({ events: z.array(event) })),
  }),
);

/** A sentence's id is its article's, an underscore and a number. */
export const articleOf = (id: string | undefined) => id?.match(/^(\d+)_\d+$/)?.[1];

export const phee = jsonFormat({
  recognises: (record) => hasKeys(record, 'context') && !hasKeys(record, 'text') && !hasKeys(record, 'turns'),
  parse(record, place) {
    const { id, context, annotations } = validate(sentence(place), record, place.where);
    const spans = annotations
      .flatMap(({ events }) => events)
      .map(({ event_type, Trigger }) => ({ type: event_type, ...Trigger, where: place.where }));
    return [
      defined({
        id,
        document: articleOf(id),
        text: context,
        events: placeSpans(context, spans, { loose: true, unit: place.unit }),
      }),
    ];
  },
});
