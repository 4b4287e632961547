import { expect, it } from 'vitest';
import { listening, read, triggers } from './scratch.js';

const sentences = [
  [['The'], ['ferry'], ['sank', 'B', 'Accident']],
  [['Staff'], ['walked', 'B', 'Strike'], ['out', 'I', 'Strike'], ['today']],
  [['So'], ['did'], ['I']],
];

const expected = [
  { text: 'The ferry sank', events: [{ type: 'Accident', text: 'sank', start: 10, end: 14 }] },
  { text: 'Staff walked out today', events: [{ type: 'Strike', text: 'walked out', start: 6, end: 16 }] },
  { text: 'So did I', events: [] },
];

interface Writing {
  row?: (token: string, tag: string, number: number) => string;
  tag?: (part: string, type: string) => string;
  above?: (text: string) => string;
  between?: string;
}

const written = ({
  row = (token, tag) => `${token} ${tag}`,
  tag = (part, type) => `${part}-${type}`,
  ...how
}: Writing) =>
  sentences
    .map((tokens, index) => {
      const rows = tokens.map(([token, part, type], at) => row(token, part ? tag(part, type) : 'O', at + 1));
      return (how.above?.(expected[index].text) ?? '') + rows.join(how.between ?? '\n');
    })
    .join(how.between ? '\n' : '\n\n');

it.each<[string, Writing]>([
  ['numbered rows', { row: (token, tag, number) => `${number}\t${token}\t_\t_\t${tag}` }],
  [
    'an annotator after the tag',
    { row: (token, tag, n) => `${n}\t${token}\t${tag}\t-\t${tag === 'O' ? '-' : 'coder7'}` },
  ],
  ['a document and offsets first', { row: (token, tag, number) => `doc1 0 ${number * 7} ${token} NN ${tag}` }],
  ['cells in quotes', { row: (token, tag) => `"${token}"\t"${tag}"` }],
  ['the tag first', { row: (token, tag) => `${tag}\t${token}` }],
  ['the type before the B', { tag: (part, type) => `${type}-${part}` }],
  ['a small b', { tag: (part, type) => `${part.toLowerCase()}-${type}` }],
  ['comments that end like a tag', { above: (text) => `# sent_id = B\n# text = ${text}\n# Plan B\n` }],
  ['a sentence on each line', { row: (token, tag) => `${token}|X|${tag}`, between: ' ' }],
  ['a sentence on each line, with slashes', { row: (token, tag) => `${token}/${tag}`, between: ' ' }],
])('reads %s', async (_, writing) => {
  for (const name of ['a.conll', 'a.txt']) {
    expect(await read({ [name]: written(writing) })).toEqual(expected);
    expect(await read({ [name]: written(writing) }, { labelled: false })).toEqual(expected);
  }
});

it('reads sentences on lines of equal length', async () => {
  const content = 'It|X|O sank|X|B-Accident\nWe|X|O left|X|B-Move\n';
  expect(await triggers({ 'a.iob': content })).toEqual([['Accident sank'], ['Move left']]);
});

it.each([
  [
    'a type with a space',
    'The -X- _ O\nchair -X- _ B-End Position\nquit -X- _ I-End Position',
    'The chair quit',
    'End Position chair quit',
  ],
  [
    'M for the middle',
    'We O\nwent B-Strike\non M-Strike\nstrike E-Strike',
    'We went on strike',
    'Strike went on strike',
  ],
  ['a blank token', 'kiln\tO\n \tO\ncracked\tB-Damage', 'kiln cracked', 'Damage cracked'],
  ['a blank token among spaces', 'kiln NN O\n\u00a0 SP O\ncracked VB B-Damage', 'kiln cracked', 'Damage cracked'],
  ['a blank token in a span', '1\twalked\tB-X\n2\t \tI-X\n3\tout\tI-X\n4\tnow\tO', 'walked out now', 'X walked out'],
  ['a header', 'token\tlabel\nIt\tO\nfell\tEVENT', 'It fell', 'EVENT fell'],
  ['a row for two words', "1-2\tdon't\tO\n1\tdo\tO\n2\tn't\tO\n3\tgo\tB-X", "do n't go", 'X go'],
  ['a hashtag with a bare type', '#strike\tEVENT\nnow\tO\nplease\tO', '#strike now please', 'EVENT #strike'],
  [
    'bare types that look like tags',
    'We O\nwrote e-mail\nand O\nleft Move',
    'We wrote and left',
    'e-mail wrote,Move left',
  ],
])('reads %s', async (_, content, text, events) => {
  expect((await read({ 'a.conll': content })).map((example) => example.text)).toEqual([text]);
  expect((await triggers({ 'a.conll': content })).join()).toBe(events);
});

it('names a column of tags that it does not read', async () => {
  const { warnings, options } = listening();
  expect(await triggers({ 'a.conll': 'Bo B-PER O\nleft O B-Move' }, options)).toEqual([['Move left']]);
  expect(warnings).toEqual([expect.stringContaining('column 3 are read, and not those in column 2')]);
});

it('does not drop the tag of a blank token', async () => {
  await expect(read({ 'a.conll': 'It\tO\n \tB-X\nfell\tO' })).rejects.toThrow(/:2: a blank token is tagged "X"/);
});
