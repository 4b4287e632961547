import { describe, expect, it } from 'vitest';
import { collect, namesOfSplit, readEvents } from '../src/index.js';
import { jsonl, listening, read, withStdin } from './scratch.js';

const input = { labelled: false, kind: 'events', onWarning() {} } as const;

describe('input to a prediction', () => {
  it.each([
    'Rebels shelled the port.\nWe checked each message, text, label, and date.\n',
    'We checked the id, text, label, and date.\nThen, later, we left, quietly.\n',
    'Fields to check\nid, text, label\nand then the rest\n',
    'Our results\n\n| text | label |\n|---|---|\n| It fell. | Fall |\n',
    '[12/03/2024, 14:05:11] Ana: Carl is my husband.\n[12/03/2024, 14:06:30] Ben: Send the id, text, label\n',
    '12/03/2024, 14:05 - Ana: text, label, type\n12/03/2024, 14:06 - Ben: Yes, no, maybe.\n',
    'WEBVTT\n\n1\n00:00:01.000 --> 00:00:04.000\nAna: So did I\n\n2\n00:00:04.500 --> 00:00:07.000\nBen: Type O\n',
    'So did I\nBlood type O\n',
    'Her blood is type O\n',
    '{laughs} Ana: Hello.\n',
    '[[Harbour]] was shelled.\n',
    '[ ] Crews left\n[x] The dam burst\n',
  ])('is text: %j', async (text) => {
    const files = { 'a.txt': text };
    for (const kind of ['events', 'relations'] as const) {
      expect(await read(files, { ...input, kind })).toEqual(await read(files, { ...input, kind, from: 'text' }));
    }
  });

  it.each([
    'id,text\n1,"It fell,\nhard."\n2,Calm.\n',
    'Export of 3 May\n\nID;Source;Text\n1;web;It fell, hard.\n2;web;Calm.\n',
    'id, text\n1, It fell.\n2, Calm.\n',
  ])('is a table, whatever its name: %j', async (content) => {
    expect((await read({ 'a.txt': content }, input)).map(({ id }) => id)).toEqual(['1', '2']);
  });

  it.each<[string, (text: string) => string]>([
    ['native', (text) => jsonl({ text })],
    ['doccano', (text) => jsonl({ text, label: [[3, 6, 'X']] })],
    ['label-studio', (text) => jsonl({ data: { report: text } })],
    ['conll', (text) => `${text.replace(' ', ' O\n')} O\n\n`],
  ])('is answered on a pipe before its next record has come, in %s', (format, record) =>
    withStdin(async (stdin) => {
      const examples = readEvents('-', { labelled: false, from: format === 'conll' ? format : undefined });
      stdin.push(record('😀 One'));
      expect((await examples.next()).value).toMatchObject({ text: '😀 One' });
      stdin.push(record('😀 Two'));
      stdin.push(null);
      expect(await collect(examples)).toMatchObject([{ text: '😀 Two' }]);
    }),
  );
});

describe('a folder', () => {
  it('gives a prediction its prose and subtitles, and names its other files', async () => {
    const { warnings, options } = listening(input);
    const files = {
      'a.md': 'id,text\n1,It fell.',
      'b.vtt': 'WEBVTT\n',
      'c.SRT': '1\n',
      'd.pdf': '',
      'README.md': 'Hi.',
    };
    expect((await read(files, options)).map(({ id }) => id)).toEqual(['a', 'b', 'c']);
    expect(warnings).toEqual([expect.stringContaining('left out "d.pdf", "README.md"')]);
    await expect(read({ 'a.pdf': '', 'b.docx': '' }, input)).rejects.toThrow(/left out "a.pdf", "b.docx"/);
  });

  it('names the texts of a corpus that have no annotations', async () => {
    const { warnings, options } = listening(input);
    expect(await read({ 'a.txt': 'Calm.', 'a.ann': '', 'b.txt': 'It fell.' }, options)).toHaveLength(1);
    expect(warnings).toEqual([expect.stringContaining('left out "b.txt"')]);
  });

  it('is not trained on where it says dev or test', async () => {
    const kept = ['contest.jsonl', 'more.jsonl', 'train.jsonl', 'train_dev.jsonl'];
    const held = ['ace_dev.json', 'Test.jsonl', 'testSet2.jsonl', 'valid/a.jsonl'];
    const files = Object.fromEntries([...kept, ...held].map((id) => [id, jsonl({ id, text: id, events: [] })]));
    const { warnings, options } = listening({ training: true });
    expect((await read(files, options)).map(({ id }) => id).sort()).toEqual(kept);
    expect(warnings).toEqual([expect.stringMatching(/left out "ace_dev.json", "Test.jsonl".*not trained on/)]);
    expect(await read(files)).toHaveLength(8);
    await expect(read({ 'dev.jsonl': '', 'test.jsonl': '' }, options)).rejects.toThrow(/not trained on/);
  });

  it('keeps a corpus’s document whose name only mentions a test', async () => {
    const files = { 'blood_test.txt': 'A.', 'blood_test.ann': '', 'test/b.txt': 'B.', 'test/b.ann': '' };
    expect((await read(files, listening({ training: true }).options)).map(({ id }) => id)).toEqual(['blood_test']);
  });

  it('has each split under its plainest name', () => {
    const names = ['train', 'train.ids', 'train_small.json', 'ace_val.json', 'test.json'];
    expect((['train', 'dev', 'test'] as const).map((split) => namesOfSplit(names, split))).toEqual([
      ['train'],
      ['ace_val.json'],
      ['test.json'],
    ]);
  });
});
