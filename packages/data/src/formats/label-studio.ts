import { z } from 'zod';
import { fail } from '../errors.js';
import { fromAnnotation, type Link } from '../input/pairs.js';
import { defined, hasKeys, identifier, offset, optional, validate, words } from '../input/validate.js';
import { jsonFormat, type Place } from './format.js';

const annotation = z.object({
  completed_by: optional(z.union([identifier, z.object({ id: identifier }).transform(({ id }) => id)])),
  was_cancelled: optional(z.boolean()),
  ground_truth: optional(z.boolean()),
  result: z.array(z.looseObject({ type: z.string(), to_name: optional(z.string()) })),
});
type Annotation = z.output<typeof annotation>;

const task = z
  .object({
    id: optional(identifier),
    data: z.record(z.string(), z.unknown()),
    annotations: optional(z.array(annotation)),
    completions: optional(z.array(annotation)),
  })
  .transform(({ id, data, annotations, completions }) => ({ id, data, annotations: annotations ?? completions ?? [] }));

const region = z.object({
  id: optional(identifier),
  value: z.object({ start: offset, end: offset, text: optional(z.string()), labels: z.array(words) }),
});

const relation = z.object({
  from_id: identifier,
  to_id: identifier,
  direction: optional(z.enum(['right', 'left', 'bi'])),
  labels: z.array(words).min(1, 'the relation has no type').prefault([]),
});

/** The project chooses the key of its text. Failing its name, the text is the longest value. */
function textIn(data: Record<string, unknown>, named: string | undefined, where: string): string {
  const longestFirst = Object.values(data)
    .filter((value) => typeof value === 'string')
    .sort((a, b) => b.length - a.length);
  const text = [data[named ?? 'text'], data.text, ...longestFirst].find((value) => typeof value === 'string');
  return text ?? fail(where, '"data" holds no text. Export a project that labels a <Text> tag.');
}

function linksIn(result: unknown, where: string): Link[] {
  const { from_id: from, to_id: to, direction = 'right', labels } = validate(relation, result, where);
  const ends = [...(direction === 'left' ? [] : [[from, to]]), ...(direction === 'right' ? [] : [[to, from]])];
  return ends.flatMap(([head, tail]) => labels.map((type) => ({ type, head, tail, where })));
}

function exampleOf(data: Record<string, unknown>, results: Annotation['result'], { where, kind }: Place) {
  const foreign = results.find(({ type }) => /.labels$/.test(type));
  if (foreign) fail(where, `spans of the kind "${foreign.type}" are not read. Label a <Text> tag with <Labels>.`);
  const regions = results.filter(({ type }) => type === 'labels');
  const spans = regions
    .map((result) => validate(region, result, where))
    .flatMap(({ id, value: { labels, ...span } }) => labels.map((type) => ({ id, type, ...span, where })))
    .sort((a, b) => a.start - b.start || a.end - b.end || a.type.localeCompare(b.type, 'en'));
  const links =
    kind === 'relations'
      ? results.filter(({ type }) => type === 'relation').flatMap((result) => linksIn(result, where))
      : undefined;
  return fromAnnotation({ text: textIn(data, regions[0]?.to_name, where), spans, links }, where);
}

function annotationsThatCount(all: Annotation[], annotator: string | undefined): Annotation[] {
  const done = all.filter(({ was_cancelled }) => !was_cancelled);
  if (annotator !== undefined) return done.filter(({ completed_by }) => completed_by === annotator);
  return done.some(({ ground_truth }) => ground_truth) ? done.filter(({ ground_truth }) => ground_truth) : done;
}

const isJsonMin = (record: unknown) => hasKeys(record, 'annotation_id', 'annotator');

export const labelStudio = jsonFormat({
  recognises: (record) =>
    isJsonMin(record) || (hasKeys(record, 'data') && typeof record.data === 'object' && !hasKeys(record, 'text')),
  hasRelations: (record) =>
    task.safeParse(record).data?.annotations.some(({ result }) => result.some(({ type }) => type === 'relation')) ??
    false,
  parse(record, place) {
    const { where } = place;
    if (isJsonMin(record)) fail(where, "this is Label Studio's JSON-MIN export. Export the project as JSON.");
    const { id, data, annotations } = validate(task, record, where);
    const counted = annotationsThatCount(annotations, place.annotator);
    if (counted.length === 0 && place.labelled) {
      place.warn(where, 'this task was skipped or never labelled, so it is left out.');
      return [];
    }
    const [example = exampleOf(data, [], place), ...others] = counted.map(({ result }) =>
      exampleOf(data, result, place),
    );
    if (place.labelled && others.some((other) => JSON.stringify(other) !== JSON.stringify(example))) {
      const who = counted.map(({ completed_by }) => completed_by ?? '?').join(', ');
      fail(where, `the annotators (${who}) disagree. Keep one annotation, or run "ie-prompt convert --annotator ID".`);
    }
    return [defined({ id, ...example })];
  },
});
