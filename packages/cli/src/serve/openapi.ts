import type { OpenModel } from '@ie-prompt/core';
import { createRequire } from 'node:module';

const [string, integer] = [{ type: 'string' }, { type: 'integer' }];
const score = { type: 'number', minimum: 0, maximum: 1 };
const list = (items: object) => ({ type: 'array', items });
const record = (required: Record<string, object>, optional = {}) => ({
  type: 'object',
  required: Object.keys(required),
  properties: { ...required, ...optional },
});
const json = (description: string, schema: object) => ({ description, content: { 'application/json': { schema } } });
const named = (name: string) => ({ $ref: `#/components/schemas/${name}` });

function schemasOf({ task, labels }: OpenModel) {
  const names = { id: string, document: string };
  const flags = {
    ...names,
    truncated: { type: 'boolean', description: 'Part of the input did not fit in the model.' },
  };
  const type = { ...string, enum: labels };
  const plain = (description: string) => ({ ...string, description });
  if (task.kind === 'events') {
    const event = {
      ...record({ type, text: string, start: integer, end: integer }, { score }),
      description: 'Offsets count UTF-16 units.',
    };
    return {
      Input: { oneOf: [plain('A text of any length.'), record({ text: string }, names)] },
      Prediction: record({ text: string, events: list(event) }, flags),
    };
  }
  const [turns, pair] = [list(record({ speaker: string, text: string })), { head: string, tail: string }];
  const pairs = { ...list(record(pair)), description: 'Without them, the speakers and names are paired.' };
  const transcript = plain('A transcript, such as lines of "Name: words", captions or the export of a chat.');
  return {
    Input: {
      oneOf: [transcript, record({ turns }, { ...names, pairs }), record({ text: string }, { ...names, pairs })],
    },
    Prediction: record(
      { pairs: list(record({ ...pair, relations: list(record({ type }, { score })) })) },
      { ...flags, turns, text: string, omitted: { ...list(string), description: 'Names that were too many to pair.' } },
    ),
  };
}

const FAILURES = {
  400: 'The body is not a JSON array of examples, or an example cannot be predicted.',
  413: 'The body, or the work that it asks for, is over the limit.',
  415: 'The content type is not application/json.',
  429: 'Too much is waiting. Try again after the seconds in Retry-After.',
};

export function openApiOf(model: OpenModel) {
  const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
  const failures = Object.entries(FAILURES).map(([status, why]) => [status, json(why, named('Failure'))] as const);
  return {
    openapi: '3.1.0',
    info: { title: model.task.name, description: model.task.description, version },
    paths: {
      '/predict': {
        post: {
          operationId: 'predict',
          requestBody: { required: true, ...json('The inputs.', list(named('Input'))) },
          responses: {
            200: json('A prediction for each input, in order.', list(named('Prediction'))),
            ...Object.fromEntries(failures),
          },
        },
      },
      '/health': {
        get: {
          operationId: 'health',
          responses: {
            200: json(
              'The model is loaded. "waiting" is its work in hand, in characters.',
              record({ status: string, waiting: integer }),
            ),
          },
        },
      },
    },
    components: { schemas: { ...schemasOf(model), Failure: record({ error: string }) } },
  };
}
