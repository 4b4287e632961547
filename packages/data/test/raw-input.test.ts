import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sentencesOf } from '../src/index.js';
import { read } from './scratch.js';

describe('plain text', () => {
  it('is one document, exactly as written, and only for a prediction', async () => {
    const text = '\n[1] Rebels shelled\r\nthe port.\r\n\r\nText\r\nCrews left.';
    expect(await read({ 'a.txt': text }, { labelled: false })).toEqual([{ text, events: [] }]);
    await expect(read({ 'a.txt': text })).rejects.toThrow(/fits no format of labelled data/);
  });

  it('is a transcript for relations', async () => {
    const text = `[Scene: a kitchen]
Ana: Come at 10:30. See
https://example.org, and then
bring this along: bread.

[10:02] Dr. Bo Li, Ana:Yes!
Cy (10:03):
Fine.
李明：你好`;
    expect(await read({ 'a.txt': text }, { labelled: false, kind: 'relations' })).toEqual([
      {
        turns: [
          { speaker: '', text: '[Scene: a kitchen]' },
          { speaker: 'Ana', text: 'Come at 10:30. See https://example.org, and then bring this along: bread.' },
          { speaker: 'Dr. Bo Li, Ana', text: 'Yes!' },
          { speaker: 'Cy', text: 'Fine.' },
          { speaker: '李明', text: '你好' },
        ],
        pairs: [],
        raw: true,
      },
    ]);
  });

  it('is an example on each line, blank ones too, when that is asked for', async () => {
    const examples = await read({ 'a.txt': '\ufeffIt fell.\r\n\r\n{"a"' }, { labelled: false, from: 'lines' });
    expect(examples).toEqual(['It fell.', '', '{"a"'].map((text) => ({ text, events: [] })));
  });
});

it.each([
  ['a.jsonl', '{"text": "Ana met Bo."}', true],
  ['a.jsonl', '{"text": "Ana met Bo.", "pairs": [], "raw": true}', true],
  ['a.jsonl', '{"text": "Ana met Bo.", "pairs": []}', undefined],
  ['a.jsonl', '{"text": "Ana met Bo.", "pairs": [{"head": "Ana", "tail": "Bo"}], "raw": true}', undefined],
  ['a.csv', 'id,dialogue\n1,Ana: Hi.', true],
])('only input that states no pairs is raw: %s with %j', async (name, content, raw) => {
  const [example] = await read({ [name]: content }, { labelled: false, kind: 'relations' });
  expect(example.raw).toBe(raw);
});

describe('sentences', () => {
  const cut = (text: string) => sentencesOf(text).map(({ start, end }) => text.slice(start, end));

  it.each([
    [['Dr. Voss met Mr. J. Smith of Acme Inc. on Jan. 5.', 'They left.']],
    [['The U.S. Army left the U.S.', 'Then it rained.']],
    [['Rebels shelled\nthe port of\r\nGyőr.', '“Why?”', 'Nobody knew.']],
    [['工厂发生爆炸。', '没有人受伤！']],
  ])('cuts %j', (sentences) => {
    expect(cut(sentences.join(' '))).toEqual(sentences);
  });

  it('ends one at a blank line, and at a line that ends in a full stop', () => {
    expect(cut('A headline\r\n \r\nit fell .\nit rose .')).toEqual(['A headline', 'it fell .', 'it rose .']);
  });

  const news = ['Rebels attacked the port', 'Police arrested the mayor', 'Two sailors died', 'Orbis bought Lumen'];

  it.each<[string, (line: string, index: number) => string]>([
    ['headlines', (line) => line],
    ['headlines without capitals', (line) => line.toLowerCase()],
    ['headlines of which the last has a full stop', (line, index) => (index === 3 ? `${line}.` : line)],
    ['bullets', (line) => `- ${line}`],
    ['bullets without capitals', (line) => `* ${line.toLowerCase()};`],
    ['round bullets', (line) => `•\t${line}`],
    ['a numbered list', (line, index) => `${index + 1}. ${line}.`],
    ['a lettered list', (line, index) => `(${'abcd'[index]}) ${line}`],
    ['headings', (line) => `## ${line}`],
  ])('gives each line of %s', (_, written) => {
    const lines = news.map(written);
    for (const lineBreak of ['\n', ' \r\n', '\r', '\n\n']) expect(cut(lines.join(lineBreak))).toEqual(lines);
  });

  it.each([
    [['Port under fire', 'Rebels shelled the port on Monday, and\nkilled two sailors.']],
    [['Rebels attack the northern port', 'The mayor has fled.']],
    [['# Port under fire', 'rebels shelled it.']],
    [['Today:', '- Police arrested\n  John Smith', '- Two sailors died']],
    [['The harbour was closed on Monday after Mayor\nAna Voss and the head of the Northern Port\nAuthority met.']],
    [['The harbour was closed on Monday by the mayor\n- a former sailor - after the storm.']],
    [['so we went down to the harbour and saw how\nall those ships had sunk during the big storm\nlast night']],
    [['工厂昨天发生爆炸，没有\n人受伤，警方正在\n调查。']],
  ])('cuts only where no line was wrapped: %j', (sentences) => {
    expect(cut(sentences.join('\n'))).toEqual(sentences);
  });

  it.each([
    [['rebels attacked the port.', 'police met dr. voss in the u.s. on jan. 5.', 'Orbis bought Lumen.', 'two died.']],
    [['Rebels attacked.', 'police came.', '2 sailors died.']],
    [['Candida spp. grew in the wound.']],
  ])('cuts before a small letter only where the writer uses no capitals: %j', (sentences) => {
    for (const space of [' ', '\u00a0']) expect(cut(sentences.join(space))).toEqual(sentences);
  });

  it('finds every sentence of a long article, and cuts endless ones between words', () => {
    const sentences = Array.from({ length: 20_000 }, (_, index) => `Dr. Voss counted ${index} ships.`);
    expect(cut(sentences.join(' '))).toEqual(sentences);
    expect(new Set(cut('harbour '.repeat(5000)).flatMap((piece) => piece.split(' ')))).toEqual(new Set(['harbour']));
  });

  it('loses nothing but white space, and splits no character', () => {
    const piece = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom('. ', '\n', '\r\n\r\n', 'Dr. A', '🚒'.repeat(700)),
    );
    const property = fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join('');
      expect(cut(text).join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
      for (const sentence of cut(text)) expect(sentence).toMatch(/^(?!\s)\P{Cs}{1,1000}(?<!\s)$/u);
    });
    fc.assert(property, { seed: 1 });
  });
});
