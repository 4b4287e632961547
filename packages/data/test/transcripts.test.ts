import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseTranscript } from '../src/input/transcript.js';
import { read } from './scratch.js';

const [A, B] = ['Carl is my husband.', 'I live in Toronto.'];
const said = (text: string) => parseTranscript(text).map(({ speaker, text }) => `${speaker}|${text}`);
const speakers = (text: string) => parseTranscript(text).map(({ speaker }) => speaker);

const layouts = {
  plain: `Ana Voss: ${A}\nBen Ortiz: ${B}`,
  'WebVTT from Teams': `WEBVTT\n\nNOTE Made: today\n\nab-1/2\n00:00:01.000 --> 00:00:02.000\n<v Ana Voss>Carl is</v>\n\n00:00:02.000 --> 00:00:04.000\n<v Ana Voss>my\n<i>husband</i>.</v>\n\n00:00:04.500 --> 00:00:07.000 align:start\n<v.loud Ortiz, Ben>${B}`,
  'WebVTT from Zoom': `WEBVTT\nKind: captions\n\n1\n00:00:01.000 --> 00:00:04.000\nAna Voss: ${A}\n\n2\n00:00:04.500 --> 00:00:07.000\nBen Ortiz: ${B}`,
  SRT: `1\n00:00:01,000 --> 00:00:04,000\n{\\an8}<font color="red">Ana Voss:</font> Carl is\nmy husband.\n\n2\n00:00:04,500 --> 00:00:07,000\n- Ben Ortiz: ${B}`,
  'WhatsApp on Android': `12/03/2024, 14:04 - Messages and calls are end-to-end encrypted.\n12/03/2024, 14:04 - Ana Voss changed the subject to "Plan: B"\n12/03/2024, 14:05 - Ana Voss: ${A}\n12/03/2024, 14:05 - Ana Voss added Cy\n12/03/2024, 14:06 - Ben Ortiz: <Media omitted>\n12/03/2024, 14:06 - Ben Ortiz: ${B}`,
  'WhatsApp on an iPhone': `[3/12/24, 2:04:00\u202fPM] Family: \u200eMessages and calls are end-to-end encrypted.\n[3/12/24, 2:05:11\u202fPM] Ana Voss: ${A}\n\u200e[3/12/24, 2:06:00\u202fPM] Ana Voss: \u200eimage omitted\n[3/12/24, 2:06:30\u202fPM] ~\u202fBen Ortiz: ${B}`,
  'WhatsApp in German': `12.03.24, 14:05 - Ana Voss: ${A}\n12.03.24, 14:06 - Ben Ortiz: ${B}`,
  Otter: `Weekly Sync\nTue, Mar 12, 2024 2:05PM • 0:15\n\nSUMMARY KEYWORDS\n\nSPEAKERS\nAna Voss, Ben Ortiz\n\nAna Voss  0:03\n${A}\n\nBen Ortiz  0:09\n${B}\n\nTranscribed by https://otter.ai`,
  "Zoom's chat": `14:05:11 From Ana Voss to Everyone:\n\t${A}\n14:06:30 From Ben Ortiz to Ana Voss(Direct Message):\n\t${B}`,
  "Zoom's chat on one line": `14:05:11\t From  Ana Voss : ${A}\n14:06:30\tBen Ortiz:\t${B}`,
  "Zoom's captions": `[Ana Voss] 14:05:11\n${A}\n\n[Ben Ortiz] 14:06:30\n${B}`,
  "Teams' transcript": `Weekly Sync\nMarch 12, 2024, 2:05PM\n\nAna Voss started transcription\n\nVoss, Ana   0:03\n${A}\n\nOrtiz, Ben (Guest)   0:09\n${B}\n\nAna Voss stopped transcription`,
  "Teams' chat": `[Yesterday 2:05 PM] Ana Voss\n${A}\n[3/12 2:06 PM] Ben Ortiz\n${B}`,
  Slack: `Ana Voss\n  2:05 PM\nCarl is\n2:05\nmy husband.\n3 replies\n\nBen Ortiz\n  2:06 PM\n${B}\nCy joined #general.`,
  'Slack on one line': `Ana Voss [2:05 PM]\n${A}\nBen Ortiz  [2:06 PM]\n${B}`,
  Discord: `Ana Voss — Today at 2:05 PM\n${A}\nBen Ortiz — 12/03/2024 14:06\n${B}`,
  Telegram: `Ana Voss, [12.03.2024 14:05]\n${A}\n\nBen Ortiz, [12.03.2024 14:06]\n${B}`,
  IRC: `[14:05] <Ana Voss> ${A}\n[14:06] <Ben Ortiz> ${B}`,
  Markdown: `# Weekly Sync\n\n**Date:** 12 March\n**Attendees:** Ana, Ben\n\n**Ana Voss:** ${A}\n\n---\n## Homes\n> __Ben Ortiz__ (0:09): ${B}`,
  'names in bold above the words': `**Ana Voss**\n${A}\n\n**Ben Ortiz**\n${B}`,
  "Teams' older transcript": `0:0:0.0 --> 0:0:5.32\nAna Voss\n${A}\n0:0:5.32 --> 0:0:7.0\nBen Ortiz\n${B}`,
  'WhatsApp on the web': `[14:05, 12/03/2024] Ana Voss: ${A}\n[14:06, 12/03/2024] Ben Ortiz: ${B}`,
  Whisper: `[00:00.000 --> 00:04.000] Ana Voss: ${A}\n[00:04.000 --> 00:06.000] Ben Ortiz: ${B}`,
  'a dash or a tab after the name': `Ana Voss - ${A}\nBen Ortiz\t${B}`,
  'jobs after the names': `Ana Voss, Chief Executive Officer: ${A}\nBen Ortiz, Analyst: ${B}`,
  dashes: `- Ana Voss: ${A}\n— Ben Ortiz: ${B}`,
  'a numbered list': `1. Ana Voss: ${A}\n2. *Ben Ortiz*: ${B}`,
  'times on their own lines': `00:00:00\nAna Voss (she/her): ${A}\n00:05:00\nBen Ortiz [laughing]: ${B}`,
};

describe.each(Object.entries(layouts))('%s', (_, text) => {
  it('is two speakers with their words, however it is saved', async () => {
    const turns = [
      { speaker: 'Ana Voss', text: A },
      { speaker: 'Ben Ortiz', text: B },
    ];
    for (const saved of [
      text,
      text.replaceAll(' ', '\u00a0'),
      `\x1b[32m${text}\x1b[0m`,
      `\ufeff\r\n${text.replaceAll('\n', ' \r\n')}\r\n\r\n`,
    ])
      expect(await read({ 'a.txt': saved }, { labelled: false, kind: 'relations' })).toEqual([
        { turns, pairs: [], raw: true },
      ]);
  });
});

it.each([
  [
    'Ana: Hello.\njohn smith: I live in Rome.\n+1 415 555 0100: I live in Paris.',
    ['Ana', 'john smith', '+1 415 555 0100'],
  ],
  ['ana: hi\njohn smith: hi\nANA: bye', ['ana', 'john smith', 'ana']],
  ['Ana Voss: Hello.\nOrtiz, Ben: I live in Toronto.', ['Ana Voss', 'Ben Ortiz']],
  ['van der Berg, Jan: Hi.\nAna Voss, PhD: Hi.', ['Jan van der Berg', 'Ana Voss']],
  ['Victor, Wendy: Hi.\nSpeaker 1, Speaker 2: Hi.', ['Victor, Wendy', 'Speaker 1, Speaker 2']],
  ['Oke: Hi.\nTiu: Hi.\nOke, Tiu: Bye.\nTiu and Oke: Bye.', ['Oke', 'Tiu', 'Oke, Tiu', 'Tiu, Oke']],
  ['Tom (Sales): Hi.\nTom (Legal): Hi.', ['Tom (Sales)', 'Tom (Legal)']],
  ['Interviewer: Why?\nGuest: Because.\nTwo things: one.\nNote: none.', ['Interviewer', 'Guest']],
  ['Q: Why?\nA: Because.', ['Q', 'A']],
  ['ANA\nHello.\n\nBEN\nHello.\n\nANA\nBye.', ['ANA', 'BEN', 'ANA']],
  ['Ana: When?\nLunch 12:30\nDinner 19:00\nBen: Fine.', ['Ana', 'Ben']],
  ['1/2/24, 14:05 - Ana: Bring:\nCarl: bread\nDan: wine\n1/2/24, 14:06 - Ben: Fine.', ['Ana', 'Ben']],
])('%j is spoken by %j', (text, names) => expect(speakers(text)).toEqual(names));

it('decodes what captions escape', () => {
  expect(said('WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ana>AT&amp;T&#39;s 1 < 2')).toEqual(["Ana|AT&T's 1 < 2"]);
});

describe('where nobody speaks', () => {
  async function readAloud(text: string) {
    const warnings: string[] = [];
    const onWarning = (message: string) => void warnings.push(message);
    return { examples: await read({ 'a.txt': text }, { labelled: false, kind: 'relations', onWarning }), warnings };
  }

  it.each([
    'Update: Bobby Kotick left Activision.',
    'Ana met Bo at 10:30.',
    'Verdict: Ana married Carl.\n\nAnalysis: They live in Rome.',
    'Ana married Carl.\n\nReuters: They live in Rome.',
    '# Ana Voss\n\nShe married Carl.\n\n## Early Life\n\nShe lived in Rome.',
    'Ana Voss\nBen Ortiz\nCarl Voss',
  ])('%j is prose, and the reader says so', async (text) => {
    expect(await readAloud(text)).toEqual({
      examples: [{ text, pairs: [], raw: true }],
      warnings: [expect.stringMatching(/a\.txt: no speaker was found/)],
    });
  });

  it('captions give their words, and name text that has no time', async () => {
    const { examples, warnings } = await readAloud(`WEBVTT\n\n00:01.000 --> 00:02.000\n${A}\n\n${B}\n`);
    expect(examples).toEqual([{ text: A, pairs: [], raw: true }]);
    expect(warnings[0]).toMatch(/text without a time is left out, first at line 6\./);
  });
});

it('reads back any dialogue that is written as "Name: words"', () => {
  const turn = fc.record({
    speaker: fc.constantFrom('Ana', 'Ben Ortiz', 'Speaker 3', '李明', 'Dr. Li', 'Mark'),
    text: fc.constantFrom(A, 'At 10:30', 'Note: no.', '- yes', 'see https://example.org', 'Ben', '(laughs)'),
  });
  const property = fc.property(fc.array(turn, { minLength: 1 }), (turns) => {
    expect(parseTranscript(turns.map(({ speaker, text }) => `${speaker}: ${text}`).join('\n'))).toEqual(turns);
  });
  fc.assert(property, { seed: 1 });
});
