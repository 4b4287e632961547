import fc from 'fast-check';
import { setImmediate } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { collect, inOrder } from '../src/index.js';
import { BATCH_WORK, Pool } from '../src/serving/pool.js';

const turns = async (count: number) => {
  while (count-- > 0) await setImmediate();
};

describe('inOrder', () => {
  test('keeps the order and the window, however long each item takes', async () => {
    const holds = async (delays: number[], window: number) => {
      let [inHand, most] = [0, 0];
      const start = (delay, index) => ((most = Math.max(most, ++inHand)), turns(delay).then(() => index));
      const given = [];
      for await (const index of inOrder(delays, start, window)) {
        given.push(index);
        inHand--;
      }
      expect(given).toEqual([...delays.keys()]);
      expect(most).toBeLessThanOrEqual(window);
    };
    await fc.assert(fc.asyncProperty(fc.array(fc.nat(4)), fc.integer({ min: 1, max: 5 }), holds), { seed: 3 });
  });

  test('gives a result while its source is silent, and the results before an error', async () => {
    let resume;
    async function* source() {
      yield 1;
      await new Promise((resolve) => (resume = resolve));
      yield 2;
      throw new Error('broken');
    }
    const results = inOrder(source(), async (item) => 10 * item, 5);
    expect((await results.next()).value).toBe(10);
    resume();
    expect((await results.next()).value).toBe(20);
    await expect(results.next()).rejects.toThrow('broken');
  });

  test('closes an endless source when its reader leaves', async () => {
    let closed = false;
    function* endless() {
      try {
        for (;;) yield 1;
      } finally {
        closed = true;
      }
    }
    for await (const result of inOrder(endless(), async (item) => item, 3)) if (result) break;
    await turns(1);
    expect(closed).toBe(true);
  });
});

describe('a pool', () => {
  /** Its replicas shout their texts, and the text "poison" ends them. */
  function poolOf(size: number) {
    const batches: string[][] = [];
    const start = () => ({
      alive: true,
      async answer(questions) {
        batches.push(questions.map(({ example }) => example.text));
        await turns(2);
        if (batches.at(-1).includes('poison')) throw ((this.alive = false), new Error('ended'));
        return questions.map(({ example }) => ({ result: example.text.toUpperCase() }));
      },
      close: async () => {},
    });
    const pool = new Pool(Array.from({ length: size }, start), async () => start());
    return { pool, batches, ask: (text, signal?) => pool.answer({ text, events: [] }, 0, signal) };
  }

  test('shares calls of one moment between its idle replicas, and batches those that come meanwhile', async () => {
    const { ask, batches } = poolOf(2);
    const first = [...'abcd'].map((text) => ask(text));
    await turns(1);
    const later = [...'efgh'].map((text) => ask(text));
    expect((await Promise.all([...first, ...later])).join('')).toBe('ABCDEFGH');
    expect(batches.map((batch) => batch.join(''))).toEqual(['ac', 'bd', 'eg', 'fh']);
  });

  test('bounds a batch', async () => {
    const { ask, batches } = poolOf(1);
    await Promise.all(Array.from({ length: 5 }, () => ask('x'.repeat(0.4 * BATCH_WORK))));
    expect(batches.map(({ length }) => length)).toEqual([2, 2, 1]);
  });

  test('loses only the example that ends a replica, and goes on', async () => {
    const { ask } = poolOf(1);
    const outcomes = await Promise.allSettled(['a', 'poison', 'b'].map((text) => ask(text)));
    expect(outcomes.map(({ value, reason }) => value ?? reason.message)).toEqual(['A', 'ended', 'B']);
    expect(await ask('c')).toBe('C');
  });

  test('drops what nobody waits for, and finishes the rest before it closes', async () => {
    const { pool, ask, batches } = poolOf(1);
    const outcomes = Promise.allSettled([ask('a', AbortSignal.abort()), ask('b')]);
    await pool.close();
    expect(batches).toEqual([['b']]);
    expect((await outcomes).map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
    await expect(collect(inOrder(['c'], (text) => ask(text), 1))).rejects.toThrow('closed');
  });
});
