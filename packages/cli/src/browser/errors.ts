/** A report's list of errors, a page at a time, with its filters. */
import { h, type Mark, marked } from './dom.js';
import type { Finding, Item, ReportData } from './report-data.js';

const PAGE = 25;
const KINDS: Finding['kind'][] = ['missed', 'spurious', 'wrong boundary', 'wrong type', 'truncated'];

const labelOf = (side: string, { type, score }: Item) =>
  `${side} ${type}${score === undefined ? '' : ` ${score.toFixed(2)}`}`;

function placesOf(text: string, phrase: string, look: string): Mark[] {
  const literal = phrase.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const pattern = new RegExp(`(?<![A-Za-z\\d])${literal}(?![A-Za-z\\d])`, 'gi');
  return [...text.matchAll(pattern)].map(({ 0: found, index }) => ({ start: index, end: index + found.length, look }));
}

function card({ kind, passage, pair, gold, predicted }: Finding, { passages }: ReportData) {
  const { id, text, notes } = passages[passage];
  const sides = Object.entries({ gold, predicted }).flatMap(([look, item]) =>
    item ? { ...item, look, label: labelOf(look, item) } : [],
  );
  const marks = pair
    ? [
        ...pair.flatMap((name) => placesOf(text, name, 'argument')),
        ...(gold?.trigger ? placesOf(text, gold.trigger, 'gold') : []),
      ]
    : (sides as Mark[]);
  return h(
    'article',
    {},
    h(
      'header',
      {},
      h('b', {}, kind),
      pair && [
        h('span', {}, pair.join(' → ')),
        sides.map(({ look, label }) => h('span', { className: `tag ${look}` }, label)),
      ],
      h('small', {}, id),
    ),
    h('p', { className: 'text' }, marked(text, marks)),
    Object.entries(notes).map(([name, line]) => h('p', { className: 'note' }, h('b', {}, `${name} `), line)),
  );
}

export function errorList(data: ReportData) {
  const { findings, passages } = data;
  const option = (value: string, title = value) => h('option', { value }, title);
  const countOf = (kind: string) => findings.filter((finding) => finding.kind === kind).length;
  const kind = h(
    'select',
    { ariaLabel: 'Kind' },
    option('', 'All kinds'),
    KINDS.map((name) => option(name, `${name} (${countOf(name)})`)),
  );
  const type = h(
    'select',
    { ariaLabel: 'Type' },
    option('', 'All types'),
    data.types.map(({ name }) => option(name)),
  );
  const search = h('input', { type: 'search', placeholder: 'Search the texts', ariaLabel: 'Search' });
  const [status, list] = [h('span', { role: 'status' }), h('div', {})];
  let page = 0;
  const back = h('button', { onclick: () => show(page - 1) }, 'Previous');
  const on = h('button', { onclick: () => show(page + 1) }, 'Next');
  const searchable = passages.map(({ id, text }) => `${id}\n${text}`.toLowerCase());
  const sorted = KINDS.flatMap((name) => findings.filter((finding) => finding.kind === name));

  function show(wanted: number) {
    const words = search.value.toLowerCase();
    const fitting = sorted.filter(
      (finding) =>
        [finding.kind, ''].includes(kind.value) &&
        [finding.gold?.type, finding.predicted?.type, ''].includes(type.value) &&
        searchable[finding.passage].includes(words),
    );
    page = wanted;
    const shown = fitting.slice(page * PAGE, (page + 1) * PAGE);
    list.replaceChildren(...shown.map((finding) => card(finding, data)));
    status.textContent =
      shown.length > 0 ? `${page * PAGE + 1} to ${page * PAGE + shown.length} of ${fitting.length}` : 'None';
    [back.disabled, on.disabled] = [page === 0, (page + 1) * PAGE >= fitting.length];
  }
  for (const control of [kind, type, search]) control.oninput = () => show(0);
  show(0);

  const element = h('div', {}, h('nav', {}, kind, type, search, back, on, status), list);
  function showType(name: string) {
    [kind.value, type.value, search.value] = ['', name, ''];
    show(0);
    element.scrollIntoView();
  }
  return { element, showType };
}
