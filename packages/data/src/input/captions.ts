/** WebVTT and SRT. */
import { createRequire } from 'node:module';
import { lineBreak } from './source.js';

interface CueNode {
  type: 'text' | 'object' | 'timestamp';
  name?: string;
  value?: string;
  children?: CueNode[];
}

interface Library {
  WebVTTParser: new (entities: unknown) => {
    parse(text: string): { cues: { tree: CueNode }[]; errors: { message: string; line: number }[] };
  };
}

/** A line of text, with its speaker where the format itself marks one. */
export interface CaptionLine {
  text: string;
  voice?: string;
}

const timing = /^\d[\d:.,]{2,15}\s*-->\s*\d/;

export const areCaptions = (text: string) =>
  /^\s*WEBVTT\b/.test(text) || text.split(lineBreak).some((line) => timing.test(line.trim()));

const textOf = ({ type, value = '', children = [] }: CueNode): string =>
  type === 'text' ? value : children.map(textOf).join('');

/** Leaves no markup but voices, each of which ends the one before, so that nothing is nested. */
const voicesOnly = (line: string) =>
  line
    .replace(/<(?!\/?v[ .>])[\w/][^<>]*>|\{\\\w+\}/g, '')
    .replace(/<(?!\/?v[ .>])/g, '&lt;')
    .replaceAll('<v', '</v><v');

/** The lines of every cue, without markup. The lines given are trimmed. */
export function captionLines(lines: string[], warn: (message: string) => void): CaptionLine[] {
  const require = createRequire(import.meta.url);
  const { WebVTTParser } = require('webvtt-parser') as Library;
  const first = lines.findIndex((line) => timing.test(line));
  // The times are not needed, and they are all that sets SRT and Teams' own form apart from WebVTT.
  const body = lines.map((line, i) =>
    first < 0 || i < first ? '' : timing.test(line) ? '00:00.000 --> 00:01.000' : voicesOnly(line),
  );
  const parser = new WebVTTParser(require('webvtt-parser/html-entities.json'));
  const { cues, errors } = parser.parse(['WEBVTT', '', ...body].join('\n'));
  const stray = errors.find(({ message }) => message.startsWith('Cue identifier'));
  // The parser has passed the line when it complains, and two lines were put in front.
  if (stray) warn(`text without a time is left out, first at line ${stray.line - 3}. Remove the blank line above it.`);
  const found = cues.flatMap(({ tree: { children = [] } }) => {
    const parts: CaptionLine[] = [{ text: '' }];
    for (const node of children) {
      if (node.name === 'v') parts.push({ voice: node.value, text: '' });
      parts[parts.length - 1].text += textOf(node);
    }
    return parts.flatMap(({ voice, text }) => text.split('\n').map((line) => ({ voice, text: line.trim() })));
  });
  // Captions that roll up the screen repeat each line in the next cue.
  return found
    .filter(({ text }) => text !== '')
    .filter(({ text, voice }, i, all) => text !== all[i - 1]?.text || voice !== all[i - 1].voice);
}
