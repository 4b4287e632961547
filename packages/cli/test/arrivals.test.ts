import { collect } from '@ie-prompt/data';
import { expect, test } from 'vitest';
import { asTheyArrive } from '../src/task/arrivals.js';

test('batches keep to their budget, and an endless source is read only one item ahead', async () => {
  let read = 0;
  async function* endless() {
    for (;;) yield ++read;
  }
  const batches = asTheyArrive(endless(), 6, (item) => item);
  expect([(await batches.next()).value, (await batches.next()).value]).toEqual([
    [1, 2, 3],
    [4, 5],
  ]);
  expect(read).toBeLessThanOrEqual(6);
});

test('the items before an error are given, and then the error', async () => {
  async function* failing() {
    yield* ['a', 'b'];
    throw new Error('bad line');
  }
  const batches = asTheyArrive(failing(), 10, () => 1);
  expect((await batches.next()).value).toEqual(['a', 'b']);
  await expect(collect(batches)).rejects.toThrow('bad line');
});
