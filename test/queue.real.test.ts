import { Redis } from 'ioredis';
import { once } from 'node:events';
import { cpSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { fixture, scratchFolder } from '../packages/backbones/test/scratch.js';
import { onPath } from '../packages/cli/test/browser.js';
import { jsonl, save } from '../packages/data/test/scratch.js';
import { bundleOf, examplesOf, launch, linesOf, sampleOf, start, succeeded } from './programs.js';

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

test('an address that is wrong, or where nothing listens, is a mistake that does not show the password', async () => {
  for (const address of [`redis://:hunter2@127.0.0.1:${await freePort()}`, 'hunter2@localhost']) {
    const { code, stderr } = await start('kipt', 'worker', '--queue', address).ended;
    expect([code, stderr]).toEqual([2, expect.stringMatching(/^.*--queue.*\n$/)]);
    expect(stderr).not.toContain('hunter2');
  }
});

describe.skipIf(!onPath('redis-server'))('with redis-server on PATH', () => {
  let redis, queue;
  beforeAll(async () => {
    const port = await freePort();
    redis = launch('redis-server', ['--bind', '127.0.0.1', '--port', `${port}`, '--save', '']);
    await redis.says(/Ready to accept/);
    queue = ['--queue', `redis://127.0.0.1:${port}`];
  });
  afterAll(() => redis.stop());

  async function worker(name: string) {
    const running = start(name, 'worker', ...queue, '--threads', '1');
    onTestFinished(running.stop);
    await running.says(/Waiting for/);
    return running;
  }

  test('with one of two workers killed mid-job, every input appears once, in order, as without a queue', async () => {
    const sentences = examplesOf('kipt').map(({ text }) => text);
    const inputs = Array.from({ length: 3000 }, (_, i) => ({ id: `n${i}`, text: sentences[i % sentences.length] }));
    const words = ['predict', bundleOf('kipt'), save({ 'corpus.jsonl': jsonl(...inputs) })];
    const [doomed, survivor] = await Promise.all([worker('kipt'), worker('kipt')]);
    const command = start('kipt', ...words, ...queue);
    const [, lost] = await doomed.says(/Job (\S+): predict/);
    doomed.child.kill('SIGKILL');

    const predictions = linesOf(await succeeded(command));
    expect(survivor.printed.stderr).toContain(lost);
    expect(predictions.map(({ id }) => id)).toEqual(inputs.map(({ id }) => id));
    expect(predictions).toEqual(linesOf(await succeeded(start('kipt', ...words))));

    const client = new Redis(queue[1]);
    onTestFinished(() => client.disconnect());
    expect(await client.keys(`*${lost}*`)).toEqual([]);
    expect(await client.xlen('bull:ie-prompt-1-kipt-predict:events')).toBe(0);
  });

  test('a command waits for its first worker, and the results before a bad example still come', async () => {
    const bad = { id: 'bad', text: 'x', pairs: [{ head: 'a b '.repeat(900), tail: 'b' }] };
    const file = save({ 'input.jsonl': jsonl(...examplesOf('kept'), bad) });
    const command = start('kept', 'predict', bundleOf('kept'), file, ...queue);
    await command.says(/Waiting for a worker/);
    await worker('kept');
    const { code, stdout, stderr } = await command.ended;
    expect([code, stderr]).toEqual([2, expect.stringContaining('bad')]);
    expect(stdout).toBe(await succeeded(start('kept', 'predict', bundleOf('kept'), sampleOf('kept'))));
  });

  test('a worker that cannot reach the model says so through the command', async () => {
    const folder = scratchFolder();
    cpSync(bundleOf('kept'), folder, { recursive: true });
    const command = start('kept', 'predict', folder, sampleOf('kept'), ...queue);
    await command.says(/Waiting for a worker/);
    cpSync(bundleOf('kipt'), folder, { recursive: true });
    await worker('kept');
    expect(await command.ended).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/On a worker: .* is not the model/),
    });
  });

  test.each([
    ['NOPERM', 'acl setuser default -@scripting', 'acl setuser default +@all'],
    ['NOPERM', 'acl setuser default resetkeys ~other:*', 'acl setuser default allkeys'],
    ['OOM', 'config set maxmemory 1', 'config set maxmemory 0'],
  ])(
    'a Redis that answers %s after "%s" ends the command and the worker with its reason',
    async (reason, harm, mend) => {
      const client = new Redis(queue[1]);
      const tell = (line) => client.call(...line.split(' '));
      await client.flushall();
      await tell(harm);
      onTestFinished(() => tell(mend).then(() => client.disconnect()));
      const programs = [
        start('kept', 'predict', bundleOf('kept'), sampleOf('kept'), ...queue),
        start('kept', 'worker', ...queue),
      ];
      for (const { ended, stop } of programs) {
        onTestFinished(stop);
        const { code, stderr } = await ended;
        expect([code, stderr.trim().split('\n').at(-1)]).toEqual([2, expect.stringMatching(`^Redis at .*${reason}`)]);
      }
    },
  );

  test('a grid gives the same table on workers, though one is stopped in the middle of a run', async () => {
    const [here, there] = [scratchFolder(), scratchFolder()];
    const words = `experiment ablations --rows kept,no-masking --seeds 1 --figures F1 --epochs 3 --set rate=0.01 --json --threads 1`;
    const grid = [...words.split(' '), '--data', join(sampleOf('kept'), '..'), '--backbone', fixture('roberta')];
    const first = await worker('kept');
    const command = start('kept', ...grid, '--out', there, ...queue);
    await first.says(/epoch 1\/3/);
    expect((await first.stop()).code).toBe(0);
    const second = await worker('kept');
    expect(await succeeded(command)).toBe(await succeeded(start('kept', ...grid, '--out', here)));
    expect(second.printed.stderr.match(/^Job/gm)).toHaveLength(2);
    expect(readdirSync(there)).toEqual(readdirSync(here));
  });
});
