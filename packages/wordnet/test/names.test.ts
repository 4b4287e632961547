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

test.each([
  'Bank of America',
  'AT&T',
  'Bobby Kotick',
  'Mark',
  'Bill',
  'Rose',
  'Will',
  'Will Smith',
  'Taylor Swift',
  'Wells Fargo',
  'United Airlines',
  'Procter & Gamble',
  'Massachusetts Institute of Technology',
  'Ursula von der Leyen',
  'J. K. Rowling',
  'eBay',
  'IBM',
  "St. Mary's Hospital",
])('%s is one whole name, at the start of a sentence and within one', (name) => {
  expect(namesIn([`${name} is my neighbour.`])).toEqual([name]);
  expect(namesIn([`I wrote to ${name} today.`])).toEqual([name]);
});

test.each([
  ['Mark the date. Will you come? Bill me later. Hope so.', []],
  ["Isn't it? Huh. Aww, I-I love it. Dinner is my treat. See you in May.", []],
  ['Write to Ana.Voss@Acme.com, or see https://Example.com/Foo', []],
  ['Will Ana come? Yesterday Ben left. Call Ida.', ['Ana', 'Ben', 'Ida']],
  ['Ana Voss of Acme met the President of France, and Ana & Ben.', ['Ana Voss', 'Acme', 'France', 'Ana', 'Ben']],
  ['She left the US for the EU.', ['US', 'EU']],
  ["I work at Macy's, near to Voss's house.", ["Macy's", 'Voss']],
  ['Pickle is my cat. Apple hired me.', ['Pickle', 'Apple']],
  ['carl and i live in toronto, mark my words', ['carl', 'toronto']],
])('%j names %j', (text, names) => expect(namesIn([text])).toEqual(names));

test('any number of calls share one tagger', () => {
  expect(Array.from({ length: 30 }, () => namesIn(['Call Ida.'])).flat()).toEqual(Array(30).fill('Ida'));
});
