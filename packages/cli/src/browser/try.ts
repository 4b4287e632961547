/** The page of `serve`. */
import { h, marked, pageData, plots, tableOf } from './dom.js';

interface Scored {
  type: string;
  score?: number;
}

interface Result {
  text?: string;
  truncated?: boolean;
  events?: (Scored & { start: number; end: number })[];
  pairs?: { head: string; tail: string; relations: Scored[] }[];
}

const model = pageData<{ name: string; description: string; kind: 'events' | 'relations' }>();
const HINTS = { events: 'Paste a text.', relations: 'Paste a dialogue, with "Name: words" on each line.' };
const MOST_DRAWN = 20;

const scoreOf = ({ score }: Scored) => score?.toFixed(2) ?? '';
const labelOf = (item: Scored) => `${item.type} ${scoreOf(item)}`;
const counted = (count: number, what: string) => h('h2', {}, `${count || 'No'} ${what}${count === 1 ? '' : 's'}`);

function showEvents({ text = '', events = [] }: Result) {
  const marks = events.map((event) => ({ ...event, look: 'predicted', label: labelOf(event) }));
  return [counted(events.length, 'event'), h('p', { className: 'text' }, marked(text, marks))];
}

/** A column for each name, and an arrow for each relation. */
function showRelations({ pairs = [] }: Result) {
  const found = pairs.flatMap(({ head, tail, relations }) =>
    relations.map((relation) => ({ head, tail, ...relation })),
  );
  found.sort((a, b) => (b.score ?? 0) - (a.score ?? 0));
  const title = counted(found.length, 'relation');
  if (found.length === 0) return [title, h('p', {}, `${pairs.length} pairs of speakers and names were asked about.`)];
  const drawn = found.slice(0, MOST_DRAWN).map((relation, row) => ({ ...relation, row }));
  const names = [...new Set(drawn.flatMap(({ head, tail }) => [head, tail]))];
  const middle = ({ head, tail }: (typeof drawn)[0]) => (names.indexOf(head) + names.indexOf(tail)) / 2;
  const placeOf = (side: 'head' | 'tail') => (relation: (typeof drawn)[0]) => names.indexOf(relation[side]);
  const drawing = plots.plot({
    ...{ width: Math.min(960, 240 * names.length), height: 50 + 34 * drawn.length, style: { fontSize: '13px' } },
    x: {
      axis: 'top',
      domain: [-0.4, names.length - 0.6],
      ticks: [...names.keys()],
      tickFormat: (i: number) => names[i],
      grid: true,
    },
    y: { axis: null, domain: [drawn.length - 0.5, -0.8] },
    marks: [
      plots.arrow(drawn, { x1: placeOf('head'), x2: placeOf('tail'), y: 'row', stroke: '#4269d0', strokeWidth: 2 }),
      plots.text(drawn, { x: middle, y: 'row', dy: -10, text: labelOf, fill: 'currentColor', stroke: 'white' }),
    ],
  });
  const rows = found.map((relation) => [relation.head, relation.type, relation.tail, scoreOf(relation)]);
  return [title, drawing, tableOf(['Head', 'Relation', 'Tail', 'Score'], rows)];
}

const input = h('textarea', { rows: 9, placeholder: HINTS[model.kind], ariaLabel: HINTS[model.kind], required: true });
const [button, output] = [h('button', {}, `Find ${model.kind}`), h('section', { ariaLive: 'polite' })];

async function ask() {
  const body = JSON.stringify([input.value]);
  const response = await fetch('predict', { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  if (!response.ok) throw new Error(((await response.json()) as { error: string }).error);
  const [result] = (await response.json()) as Result[];
  const cut = result.truncated ? [h('p', { className: 'note' }, 'Part of the input did not fit in the model.')] : [];
  return [...(model.kind === 'events' ? showEvents : showRelations)(result), ...cut];
}

async function onsubmit(event: Event) {
  event.preventDefault();
  button.disabled = true;
  output.replaceChildren(...(await ask().catch((error: Error) => [h('p', { role: 'alert' }, error.message)])));
  button.disabled = false;
}

document.body.append(
  h(
    'main',
    {},
    h('h1', {}, model.name),
    h('p', {}, `${model.description} Programs can use `, h('a', { href: 'openapi.json' }, 'POST /predict'), '.'),
    h('form', { onsubmit }, input, button),
    output,
  ),
);
