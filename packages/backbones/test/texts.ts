import fc from 'fast-check';
import { expect } from 'vitest';
import type { Encoded } from '../src/tokenizer.js';

const awkward = [
  ...'🚒👩‍👩‍👧工厂爆炸éŐİßﬁ…½㈱▁Ġ<>[]',
  ' ',
  '  ',
  '\n',
  '\r\n',
  '\t',
  '\u00a0',
  '\u3000',
  '\u0301',
  '\ufeff',
  '\0',
  '\x01',
];

/** Words among the characters that normalizers delete, merge or expand. */
export const awkwardText = (...more: string[]) =>
  fc.string({
    unit: fc.oneof(
      fc.constantFrom(...awkward, ...more),
      fc.constantFrom(' the', 'port', 'e', 'Rebels', ' ', '42', '.'),
      fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
    ),
    maxLength: 30,
    size: 'max',
  });

export function expectSafeSpans(text: string, { ids, starts, ends }: Encoded): void {
  const boundaries = new Set([0]);
  let offset = 0;
  for (const character of text) boundaries.add((offset += character.length));
  expect([starts.length, ends.length]).toEqual([ids.length, ids.length]);
  for (const offsets of [starts, ends]) {
    expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
    expect(offsets.filter((offset) => !boundaries.has(offset))).toEqual([]);
  }
  expect(starts.filter((start, i) => start > ends[i] || /^\s/.test(text.slice(start, ends[i])))).toEqual([]);
}

/** Whatever comes before it, the last word of a text that ends in " port" is found where it is. */
export function expectLastWord(text: string, { starts, ends }: Encoded): void {
  const first = starts.indexOf(text.length - 'port'.length);
  expect(
    starts
      .map((start, i) => text.slice(start, ends[i]))
      .slice(first)
      .join(''),
  ).toBe('port');
}
