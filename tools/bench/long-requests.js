/** How long a short request takes beside a long one, and how soon the server is free after a client hangs up. */
import { textOf } from '@ie-prompt/core';
import { setTimeout } from 'node:timers/promises';
import { startServer } from './server.js';

const [BYTES, SECONDS, REPEATS] = [300_000, 15, 9];

function upToSize(itemAt) {
  const items = [];
  for (let size = 0; size < BYTES; size += JSON.stringify(items.at(-1)).length) items.push(itemAt(items.length));
  return items;
}

async function secondsOf(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function measure(server, short, long) {
  const askShort = () => secondsOf(() => server.ask('predict', [short]));
  const [alone, beside, leaver] = [[], [], new AbortController()];
  while (alone.length < REPEATS) alone.push(await askShort());

  // A long request that ends in time is sent again, so that there is always one in flight.
  const sendLong = async () => {
    for (;;) await server.ask('predict', long, leaver.signal);
  };
  const sending = sendLong().catch((error) => (leaver.signal.aborted ? undefined : Promise.reject(error)));
  for (const end = performance.now() + 1000 * SECONDS; performance.now() < end;) {
    // The pauses vary, so that short requests arrive at every stage of a pass.
    await Promise.race([sending, setTimeout(50 + ((137 * beside.length) % 400))]);
    beside.push(await askShort());
  }

  leaver.abort();
  const freed = await secondsOf(async () => {
    while (JSON.parse(await server.ask('health')).waiting > 0) await setTimeout(5);
  });
  return [median(alone), median(beside), Math.max(...beside), Math.max(0.5, 3 * median(alone)), freed];
}

export async function printLongRequests(name, bundle, examples) {
  const byLength = examples.toSorted((a, b) => textOf(a).length - textOf(b).length);
  // Of a dialogue, two turns and one pair.
  const shorten = (one) => (one.pairs ? { ...one, turns: one.turns?.slice(0, 2), pairs: one.pairs.slice(0, 1) } : one);
  const at = (i) => examples[i % examples.length];
  const short = shorten(byLength[examples.length >> 1]);
  const longs = {
    'One text': [upToSize((i) => textOf(at(i))).join('\n')],
    'An array': upToSize((i) => shorten(at(i))),
  };
  console.log(`\nIn seconds, with a request of ${BYTES / 1000} KB in flight:\n`);
  console.log(
    '| Processes | Long request | Short one alone | Beside: median | Slowest | Limit | Free after a hang-up |',
  );
  console.log('| --- | --- | --: | --: | --: | --: | --: |');
  for (const [processes, flags] of Object.entries({ Default: [], One: ['--processes', '1'] })) {
    const server = await startServer(name, bundle, flags);
    try {
      for (const [title, long] of Object.entries(longs)) {
        const figures = (await measure(server, short, long)).map((seconds) => seconds.toFixed(2));
        console.log(`| ${[processes, title, ...figures].join(' | ')} |`);
      }
    } finally {
      await server.stop();
    }
  }
}
