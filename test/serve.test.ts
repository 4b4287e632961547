import { Validator } from '@seriousme/openapi-schema-validator';
import { once } from 'node:events';
import { request } from 'node:http';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { bundleOf, examplesOf, launch, linesOf, sampleOf, start, startServer, succeeded } from './programs.js';

const LIMITS = ['--max-body', '200000', '--max-queue', '150000'];
const servers = {};
beforeAll(async () => {
  const proxied = ['--allow-host', 'Models.example'];
  [servers.kipt, servers.kept] = await Promise.all(
    ['kipt', 'kept'].map((name) => startServer(name, ...LIMITS, ...proxied)),
  );
});
afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));

const health = async ({ url }) => (await fetch(`${url}health`)).json();

describe.each(['kipt', 'kept'])('%s', (name) => {
  const examples = examplesOf(name);

  test('the library, the command and the server give the same predictions, which fit the OpenAPI description', async () => {
    // It ends without closing its model.
    const program = `
      import { collect, openModel } from '@ie-prompt/core';
      import { ${name} as task } from '@ie-prompt/${name}';
      const model = await openModel(task, ${JSON.stringify(bundleOf(name))});
      const stream = () => task.read(${JSON.stringify(sampleOf(name))});
      console.log(JSON.stringify([await model.predict(await collect(stream())), await collect(model.predict(stream()))]));`;
    const [library, command] = await Promise.all([
      succeeded(launch(process.execPath, ['--input-type=module', '-e', program])).then(JSON.parse),
      succeeded(start(name, 'predict', bundleOf(name), sampleOf(name))).then(linesOf),
    ]);
    const { post, url } = servers[name];
    const together = await (await post(examples)).json();
    const apart = (await Promise.all(examples.map(async (one) => (await post([one])).json()))).flat();
    const alone = [];
    for (const one of examples) alone.push(...(await (await post([one])).json()));
    expect(JSON.stringify(command)).toContain('"score"');
    for (const predictions of [...library, together, apart, alone]) expect(predictions).toEqual(command);

    const description = await (await fetch(`${url}openapi.json`)).json();
    expect(await new Validator().validate(description)).toEqual({ valid: true });
    const { Input, Prediction } = description.components.schemas;
    z.array(z.fromJSONSchema(Input)).parse([...examples, 'plain text']);
    z.array(z.fromJSONSchema(Prediction)).parse(command);
  });
});

test('plain text is a transcript, whose pairs are proposed', async () => {
  const [{ pairs }] = await (await servers.kept.post(['Ana: Hello.\r\nBo: Hi.'])).json();
  expect(pairs.map(({ head, tail }) => [head, tail].join())).toEqual(['Ana,Bo', 'Bo,Ana']);
});

const good = [{ text: 'Ana met Bo.', pairs: [{ head: 'Ana', tail: 'Bo' }] }];
const chunked = () => ({ body: new Blob(['x'.repeat(300_000)]).stream(), duplex: 'half' });

test.each([
  ['broken JSON', null, { body: '[{"text": ' }, 400, /not JSON/],
  ['no body', null, { body: '' }, 400, /not JSON/],
  ['bytes that are not UTF-8', null, { body: Buffer.from('["caf\xe9"]', 'latin1') }, 400, /UTF-8/],
  ['deep nesting', null, { body: '['.repeat(90_000) + ']'.repeat(90_000) }, 400, /Input 1/],
  ['an object', good[0], {}, 400, /must be an array/],
  ['a wrong field', [...good, { text: 7 }], {}, 400, /Input 2: "text" is wrong/],
  ['events', [{ text: 'x', events: [] }], {}, 400, /relations are needed/],
  [
    'an argument too long for the model',
    [{ id: 'long', text: 'x', pairs: [{ head: 'a b '.repeat(900), tail: 'b' }] }],
    {},
    400,
    /long/,
  ],
  ['a form', good, { headers: {} }, 415, /Content-Type/],
  ['a large body', ['x'.repeat(300_000)], {}, 413, /--max-body/],
  ['a large body of unstated length', null, chunked(), 413, /--max-body/],
  ['much work in a small body', [{ ...good[0], pairs: Array(1000).fill(good[0].pairs[0]) }], {}, 413, /--max-queue/],
  [
    'a long text with many names',
    [Array.from({ length: 1500 }, (_, i) => `to ${'ABCDEFGHIJKLMNOP'[i % 16]}x`).join(' ')],
    {},
    413,
    /--max-queue/,
  ],
  ['GET', null, { method: 'GET', body: undefined }, 405, /POST/],
])('%s is refused with its cause, and disturbs no other request', async (_, body, options, status, cause) => {
  const { post } = servers.kept;
  const [before, bad, after] = await Promise.all([post(good), post(body, options), post(good)]);
  expect([bad.status, await bad.json()]).toEqual([status, { error: expect.stringMatching(cause) }]);
  expect([before.status, after.status]).toEqual([200, 200]);
  expect(await after.json()).toEqual(await before.json());
});

test('an empty array and a byte-order mark are fine', async () => {
  expect(await (await servers.kipt.post(null, { body: '\ufeff[]' })).json()).toEqual([]);
});

test('on loopback, the server answers only under its own names', async () => {
  const statusAs = async (host) => {
    const [response] = await once(request(`${servers.kipt.url}health`, { headers: { host } }).end(), 'response');
    return response.resume().statusCode;
  };
  expect(servers.kipt.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(await Promise.all(['localhost:1', 'models.example', 'other.example'].map(statusAs))).toEqual([200, 200, 403]);
});

const heavy = Array.from({ length: 450 }, (_, i) => `The dam burst, and ${i} crews fled the mill.`);

test('a full queue gives 429, and empties when its client leaves', async () => {
  const server = servers.kipt;
  const leaver = new AbortController();
  const first = server.post(heavy, { signal: leaver.signal }).catch(() => {});
  await vi.waitFor(async () => expect((await health(server)).waiting).toBeGreaterThan(0), { interval: 1 });
  const refused = await server.post(heavy);
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
  leaver.abort();
  await first;
  await vi.waitFor(async () => expect(await health(server)).toEqual({ status: 'ok', waiting: 0 }), { timeout: 20_000 });
  expect(server.printed.stderr).toBe('');
});

test('a taken port is a mistake', async () => {
  const second = start('kipt', 'serve', bundleOf('kipt'), '--port', new URL(servers.kipt.url).port, '--processes', '0');
  onTestFinished(second.stop);
  expect(await second.ended).toMatchObject({ code: 2, stderr: expect.stringMatching(/EADDRINUSE.*--port/) });
});

test('a stop signal lets the request in flight finish', async () => {
  const server = servers.kipt;
  const answer = server.post(heavy);
  await vi.waitFor(async () => expect((await health(server)).waiting).toBeGreaterThan(0), { interval: 1 });
  const ended = server.stop();
  expect(await (await answer).json()).toHaveLength(heavy.length);
  expect((await ended).code).toBe(0);
});
