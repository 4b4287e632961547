import { expect, it, vi } from 'vitest';
import { jsonl, save } from '../../../data/test/scratch.js';
import { score } from '../../src/score.js';

const file = (...types: string[][]) =>
  save({
    'a.jsonl': jsonl(
      ...types.map((own, at) => ({
        text: `A B ${at}`,
        pairs: [{ head: 'A', tail: 'B', relations: own.map((type) => ({ type })) }],
      })),
    ),
  });

it('reads a predicted Other as the gold data does', async () => {
  let printed = '';
  const spy = vi.spyOn(process.stdout, 'write').mockImplementation((text) => Boolean((printed += text)));
  await score(file(['cause'], ['NA'], ['NA']), file(['cause'], ['Other'], []), { json: true }).finally(() =>
    spy.mockRestore(),
  );
  expect(Object.values(JSON.parse(printed))[0]).toMatchObject({ precision: 1, recall: 1 });
});
