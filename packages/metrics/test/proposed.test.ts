import { expect, test } from 'vitest';
import { scoreProposed } from '../src/index.js';

const pair = (head, tail, ...types) => ({ head, tail, relations: types.map((type) => ({ type })) });
const text = (...pairs) => [{ text: '', pairs }];

test('an unstated pair is spurious, an unproposed one is missed, and the reverse of a related one counts neither way', () => {
  const gold = text(pair('Ana', 'Carl', 'spouse'), pair('Ben', 'the docks', 'works at'), pair('Ben', 'Ana'));
  const predicted = text(
    pair('ana', 'Carl', 'spouse'),
    pair('Carl', 'ana', 'spouse'),
    pair('Ben', 'Carl', 'spouse'),
    pair('ana', 'Ben', 'boss'),
    pair('Ben', 'ana'),
  );
  expect(scoreProposed(gold, predicted)).toMatchObject({ precision: 1 / 3, recall: 1 / 2, f1: 0.4 });
});

test('a reverse that is stated counts', () => {
  const gold = text(pair('Ana', 'Carl', 'boss'), pair('Carl', 'Ana'));
  const predicted = text(pair('Ana', 'Carl', 'boss'), pair('Carl', 'Ana', 'boss'));
  expect(scoreProposed(gold, predicted)).toMatchObject({ precision: 0.5, recall: 1 });
});
