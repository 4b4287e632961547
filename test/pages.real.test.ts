import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { fixture, scratchFolder } from '../packages/backbones/test/scratch.js';
import { visit } from '../packages/cli/test/browser.js';
import { jsonl, save } from '../packages/data/test/scratch.js';
import { bundleOf, examplesOf, linesOf, sampleOf, start, startServer, succeeded } from './programs.js';

const SCRIPT = '</script><script>alert(1)</script><!--<img src=x onerror=alert(2)>';

async function report(name: string, model: string, examples: object[], ...words: string[]) {
  const [data, file] = [save({ 'a <b>.jsonl': jsonl(...examples) }), join(scratchFolder(), 'new', 'report.html')];
  const scores = JSON.parse(
    await succeeded(start(name, 'evaluate', model, data, '--json', '--report', file, ...words)),
  );
  return { scores, url: pathToFileURL(file).href };
}

const percent = (fraction: number) => (100 * fraction).toFixed(1);
const headings = (page) => page.locator('h2').allTextContents();

test('a report on 10,000 sentences opens offline, shows markup as text, and pages through its errors', async (context) => {
  const sentences = examplesOf('kipt');
  const examples = Array.from({ length: 10_000 }, (_, i) => ({ ...sentences[i % sentences.length], id: `n${i}` }));
  examples.push(
    { id: SCRIPT, text: `Zebras burst ${SCRIPT}`, events: [{ type: SCRIPT, text: 'Zebras' }] },
    { id: 'long', text: `${'% & '.repeat(230)}it toppled`, events: [{ type: 'Late', text: 'toppled' }] },
  );
  const { scores, url } = await report('kipt', bundleOf('kipt'), examples);
  const { page } = await visit(context, url);

  expect(await page.title()).toBe('bundle on a <b>.jsonl');
  expect(await headings(page)).toEqual(['Scores', 'Errors', 'By type', 'Confusions']);
  const cells = await page.locator('tr', { hasText: 'Trig-C' }).locator('td').allTextContents();
  expect(cells.slice(1, 4)).toEqual(Object.values(scores.classification).map(percent));
  expect(await page.locator('article').count()).toBe(25);
  expect(await page.locator('*').count()).toBeLessThan(3000);
  await page.getByRole('button', { name: 'Next' }).click();
  expect(await page.getByRole('status').textContent()).toMatch(/^26 to 50 of \d{4,}$/);

  await page.getByRole('button', { name: SCRIPT }).click();
  const card = await page.locator('article').textContent();
  for (const part of [`gold ${SCRIPT}`, 'K(x)', 'alert(1)</script>']) expect(card).toContain(part);
  await page.getByLabel('Type', { exact: true }).selectOption('');
  await page.getByLabel('Kind').selectOption('truncated');
  expect(await page.locator('article .note', { hasText: 'cut' }).textContent()).toContain('toppled');
  await page.getByLabel('Search').fill('no such words');
  expect(await page.getByRole('status').textContent()).toBe('None');
});

test("KEPT's report has curves, the mask states and the mask's attention", async (context) => {
  const model = scratchFolder();
  const settings = ['--backbone', fixture('roberta'), '--epochs', '2', '--threads', '1'];
  await succeeded(start('kept', 'train', sampleOf('kept', 'train'), '--out', model, ...settings));
  const pairs = [{ head: '<script>', tail: 'Zoë', relations: [{ type: 'per:siblings' }] }];
  const examples = [
    ...examplesOf('kept'),
    ...Array(30).fill({ id: 'odd', turns: [{ speaker: 'Al', text: `Zoë 🚒 ${SCRIPT}` }], pairs }),
  ];
  const { url } = await report('kept', model, examples, '--conversational', '--baseline', sampleOf('kept', 'train'));
  const { page } = await visit(context, url);

  expect((await headings(page)).slice(4)).toEqual(['Training', 'Mask states', 'Attention']);
  const names = await page.locator('table').first().locator('td:first-child').allTextContents();
  expect(names).toEqual(['F1', 'F1c', 'F1, raw input', 'F1, commonest relation']);
  expect(await page.locator('section', { hasText: 'Mask states' }).locator('circle').count()).toBeGreaterThan(40);
  const label = await page.getByLabel('Pair').locator('option', { hasText: 'odd' }).first().textContent();
  await page.getByLabel('Pair').selectOption({ label });
  expect(await page.locator('.attention').textContent()).toContain(`Al: Zoë 🚒 ${SCRIPT}`);
  const shares = await page
    .locator('.attention span')
    .evaluateAll((spans) => spans.map(({ title }) => parseFloat(title)));
  expect(shares.reduce((a, b) => a + b)).toBeCloseTo(100, -1);
});

async function tryOut(context, name: string, text: string) {
  const server = await startServer(name, '--max-body', '1000', '--processes', '1');
  onTestFinished(server.stop);
  const { page, faults } = await visit(context, server.url);
  await page.getByRole('textbox').fill(text);
  await page.getByRole('button').click();
  await page.locator('h2').waitFor();
  const [expected] = await (await server.post([text])).json();
  return { page, faults, expected };
}

test("the server's page highlights triggers with their scores, and shows a refusal", async (context) => {
  const [{ text }] = linesOf(await succeeded(start('kipt', 'predict', bundleOf('kipt'), sampleOf('kipt')))).filter(
    ({ events }) => events.length,
  );
  const { page, faults, expected } = await tryOut(context, 'kipt', `${text}\n\n${SCRIPT}`);
  expect(expected.events).not.toEqual([]);
  expect((await page.locator('.tag').allTextContents()).sort()).toEqual(
    expected.events.map(({ type, score }) => `${type} ${score.toFixed(2)}`).sort(),
  );
  expect(await page.locator('mark').first().textContent()).toBe(expected.events[0].text);
  await page.locator('.tag').evaluateAll((tags) => tags.forEach((tag) => tag.remove()));
  expect(await page.locator('.text').textContent()).toBe(expected.text);

  await page.getByRole('textbox').fill('long '.repeat(300));
  await page.getByRole('button').click();
  expect(await page.getByRole('alert').textContent()).toContain('over 1000 bytes');
  expect(faults.splice(0)).toEqual([expect.stringContaining('413')]);
});

test("the server's page draws relations", async (context) => {
  const { page, expected } = await tryOut(context, 'kept', 'Ana: Hello.\nBo<b>: Who is Tomas?\nAna: My brother.');
  const found = expected.pairs.flatMap(({ relations }) => relations);
  expect(found).not.toEqual([]);
  expect(await page.locator('svg [aria-label=arrow] path').count()).toBe(found.length);
  expect(await page.locator('tbody tr').count()).toBe(found.length);
  expect(await page.locator('main b').count()).toBe(0);
});
