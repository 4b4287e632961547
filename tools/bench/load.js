/** Puts a server under load, and compares it with the same model's batch prediction. */
import { collect, openModel } from '@ie-prompt/core';
import { setTimeout } from 'node:timers/promises';
import { printLongRequests } from './long-requests.js';
import { memoryOf, memoryOfChildren } from './processes.js';
import { startServer } from './server.js';

const [name, bundle, data, only] = process.argv.slice(2);
if (!data) throw new Error('Usage: node tools/bench/load.js kipt|kept BUNDLE DATA [--only-long]');
const [CLIENTS, SECONDS, WARM_UP, BATCH_SECONDS] = [32, 60, 5, 15];

const task = (await import(`@ie-prompt/${name}`))[name];
const examples = await collect(task.read(data));
const exampleAt = (index) => examples[index % examples.length];

/** Examples a second, from a stream that never keeps the model waiting. */
async function batchRate() {
  const model = await openModel(task, bundle);
  function* endless() {
    for (let i = 0; ; i++) yield exampleAt(i);
  }
  const times = [];
  for await (const result of model.answer(endless()))
    if (result && times.push(performance.now()) && times.at(-1) - times[0] > 1000 * (WARM_UP + BATCH_SECONDS)) break;
  await model.close();
  // Results come in bursts, so the count runs from the start of one to the start of another.
  const first = times.findIndex((time) => time - times[0] > 1000 * WARM_UP);
  return (1000 * (times.length - 1 - first)) / (times.at(-1) - times[first]);
}

async function underLoad() {
  const server = await startServer(name, bundle);
  const ask = (route, body) => server.ask(route, body).catch(() => false);
  let [sent, answered, errors, going] = [0, 0, 0, true];
  const clients = Array.from({ length: CLIENTS }, async () => {
    while (going)
      if (await ask('predict', [exampleAt(sent++)])) answered++;
      else errors++;
  });

  await setTimeout(1000 * WARM_UP);
  const [start, before, health, memory] = [performance.now(), answered, [], []];
  for (let elapsed = 0; elapsed < SECONDS; elapsed = (performance.now() - start) / 1000) {
    const asked = performance.now();
    if (!(await ask('health'))) errors++;
    health.push(performance.now() - asked);
    if (elapsed > 9.9 * memory.length)
      memory.push(memoryOf(server.pid, 'VmRSS') + memoryOfChildren(server.pid, 'VmRSS'));
    await setTimeout(100);
  }
  const rate = (1000 * (answered - before)) / (performance.now() - start);
  going = false;
  await Promise.all(clients);
  await server.stop();
  return { rate, errors, health: health.sort((a, b) => a - b), memory };
}

async function printLoad() {
  // The batch is timed on both sides of the server, as a machine's speed drifts.
  const [first, { rate, errors, health, memory }, second] = [await batchRate(), await underLoad(), await batchRate()];
  console.log(`Batch: ${first.toFixed(1)} examples a second before the server, and ${second.toFixed(1)} after.`);
  console.log(
    `Server: ${rate.toFixed(1)} a second, ${((200 * rate) / (first + second)).toFixed(0)}% of that; ${errors} errors.`,
  );
  console.log(
    `Health: ${health[health.length >> 1].toFixed(1)} ms at the median, and ${health.at(-1).toFixed(1)} ms at most.`,
  );
  console.log(
    `Memory of all its processes, every 10 s: ${memory.map((bytes) => Math.round(bytes / 2 ** 20)).join(', ')} MiB.`,
  );
}

if (only !== '--only-long') await printLoad();
await printLongRequests(name, bundle, examples);
