import { z } from 'zod';
import { fromTokens } from '../input/tokens.js';
import { defined, hasKeys, identifier, offset, optional, validate } from '../input/validate.js';
import { dygieEvent, withinSentence } from './dygie.js';
import { jsonFormat, labelledOrNot } from './format.js';
import { articleOf } from './phee.js';

const sentence = labelledOrNot((labels) =>
  z.object({
    id: optional(identifier),
    sentence: z.array(z.string()),
    s_start: optional(offset),
    event: labels(dygieEvent),
  }),
);

/** One sentence of DyGIE++ on each line, as in PHEE's `eeqa` folder. */
export const eeqa = jsonFormat({
  recognises: (record) => hasKeys(record, 'sentence') && Array.isArray(record.sentence),
  parse(record, place) {
    const { id, sentence: tokens, s_start, event } = validate(sentence(place), record, place.where);
    const spans = withinSentence(event, s_start ?? 0);
    return [defined({ id, document: articleOf(id), ...fromTokens({ tokens, spans }, place.where) })];
  },
});
