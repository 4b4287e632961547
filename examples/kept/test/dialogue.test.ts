import type { Turn } from '@ie-prompt/core';
import { expect, test } from 'vitest';
import { dialoguePieces, pairCast } from '../src/dialogue.js';

const turnsFrom = (lines: string[]): Turn[] =>
  lines.map((line) => line.split(': ')).map(([speaker, text]) => ({ speaker, text }));

function piecesFor(lines: string[], head: string, tail: string) {
  const [turns, pair] = [turnsFrom(lines), { head, tail, relations: [] }];
  return dialoguePieces(turns, pairCast(turns, pair), pair).filter((piece) => typeof piece !== 'string');
}

const written = (pieces: ReturnType<typeof piecesFor>) =>
  pieces.map((piece) => ('token' in piece ? `[${piece.token}]` : piece.text)).join('');

/** The text that is cut last. */
function safest(...input: Parameters<typeof piecesFor>) {
  const pieces = piecesFor(...input);
  const most = Math.max(...pieces.map(({ keep = 0 }) => keep));
  return written(pieces.filter(({ keep }) => keep === most)).trim();
}

const meeting = Array.from({ length: 30 }, () => ['Ana: Next item.', 'Ben: Thanks, Ana.']).flat();

test("the rarer argument's turns are cut last, whether it is named or speaks", () => {
  expect(safest([...meeting, 'Ana: Carl is my husband.'], 'Ana', 'Carl')).toBe('[S1]: Carl is my husband.');
  expect(safest([...meeting, 'Ben: Carl is her husband.'], 'Carl Voss', 'Ana')).toBe('Ben: Carl is her husband.');
  expect(safest([...meeting, 'Carl: She is my wife.'], 'Ana', 'Carl')).toBe('[S2]: She is my wife.');
});

test("a speaker's first name is that speaker's token, unless it is somebody else's", () => {
  const textOf = (line: string) => written(piecesFor(['Tom Baker: Hi.', `Sue: ${line}`], 'Sue', 'Tom Baker'));
  expect(textOf('Tom is my boss.')).toBe('[S2]: Hi. [S1]: [S2] is my boss.');
  expect(textOf('My brother Tom left.')).toBe('[S2]: Hi. [S1]: My brother Tom left.');
  expect(textOf('Tom Ford left.')).toBe('[S2]: Hi. [S1]: Tom Ford left.');
});
