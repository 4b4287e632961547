import { expect, test } from 'vitest';
import { namesIn } from '../src/index.js';

test.each([
  [['Hey, I work at Acme Steel in New York. Wow.'], ['Acme Steel', 'New York']],
  [["Tomas met Dr. Voss, Jean-Luc and Ana's friend O'Neill."], ['Tomas', 'Dr. Voss', 'Jean-Luc', 'Ana', "O'Neill"]],
  [
    ['Bill is late. Pizza is here.', 'Oh my God, call Bill on Monday! Umm, NO WAY.'],
    ['Bill', 'Bill'],
  ],
  [['🚒 They left Győr for NASA. Thanks Ida.'], ['Győr', 'NASA', 'Ida']],
  [['', '工厂昨天发生爆炸'], []],
])('%j has the names %j', (texts, names) => expect(namesIn(texts)).toEqual(names));

test('any number of calls share one tagger', () => {
  expect(Array.from({ length: 30 }, () => namesIn(['Call Ida.'])).flat()).toEqual(Array(30).fill('Ida'));
});
