import { stripVTControlCharacters } from 'node:util';
import type { Turn } from '../examples.js';
import { areCaptions, type CaptionLine, captionLines } from './captions.js';
import { lineBreak } from './source.js';
import { speakerNames } from './speaker-names.js';
import { hasDate, isStamp, openingsOf } from './turn-layouts.js';

/** What an app writes in place of somebody's words. On an iPhone, WhatsApp starts all of it with U+200E. */
const placeholder = /^(?:\u200e|<Media omitted>$|(?:This message was deleted|You deleted this message)\.?$)/;
/** Lines that nobody said: an app's notices, and Markdown's headings, rules and fences. */
const notices = [
  /^(?:[^.:]{1,60} )?(?:joined|left) (?:the (?:meeting|chat|call|channel|conversation)|#\S+)\.?$/,
  /^[^.:]{1,60} (?:started|stopped) (?:transcription|recording)$/,
  /^Transcribed by |^\d+ repl(?:y|ies)(?:$|\W*Last reply)/,
  /^#{1,6} |^[-=*_]{3,}$|^```/,
];
const isUnsaid = (line: string) =>
  line === '' || isStamp(line) || hasDate(line) || notices.some((notice) => notice.test(line));

/** A line without a list's mark, Markdown's emphasis on its first words, or characters that do not show. */
const undecorated = (line: string) =>
  line
    .replace(/^\u200e|[\u202a-\u202e\u200f\ufeff]|\u200e?<This message was edited>$/g, '')

    .replace(/\t/g, '  ')
    .replace(/^(?:(?:[-–—•>]+|[*+] |\d{1,3}[.)] ) *(?=[^\s\d-]))+/, '')
    .replace(/^((?:\S{1,24} )??)(\*\*?|__?)(\S.{0,80}?)\2(?!\w)/, '$1$3')
    .replace(/^@/, '')
    .trim();

/** Of the lines before anybody speaks, titles and details such as the date are short, and have no full stop. */
const isSentence = (line: string, next = '') =>
  /[.!?。…\])"”]$/.test(line) || line.split(' ').length > 8 || /^\p{Ll}/u.test(next);

/**
 * The turns of a transcript, a chat export or captions. A line without a speaker goes on with the turn before it. Where
 * nobody speaks, all the text is one turn.
 */
export function parseTranscript(text: string, warn: (message: string) => void = () => {}): Turn[] {
  const written = stripVTControlCharacters(text)
    .split(lineBreak)
    .map((line) => line.replace(/[\u00a0\u202f]/g, ' ').trim());
  const timed = areCaptions(text);
  const source: CaptionLine[] = timed ? captionLines(written, warn) : written.map((line) => ({ text: line }));
  const lines = source.map((line) => undecorated(line.text));
  const openings = source.some(({ voice }) => voice)
    ? source.map(({ voice }, i) => (voice ? { label: voice, text: lines[i] } : undefined))
    : openingsOf(lines);
  const labels = openings.flatMap((opening) => opening?.label ?? []);
  if (labels.length === 0) {
    const whole = source.flatMap((line) => line.text || []).join(' ');
    return whole === '' ? [] : [{ speaker: '', text: whole }];
  }

  const nameOf = speakerNames(labels);
  const turns: Turn[] = [];
  lines.forEach((line, i) => {
    const opening = openings[i];
    const words = opening?.text ?? line;
    const last = turns.at(-1);
    if (placeholder.test(words) || (!opening && isUnsaid(line))) return;
    const speaker = opening && nameOf(opening.label);
    // Captions cut a speech wherever the screen is full.
    if (speaker && !(timed && speaker === last?.speaker)) turns.push({ speaker, text: words });
    else if (last?.speaker) last.text += last.text === '' ? words : ` ${words}`;
    else if (!timed && !isSentence(line, lines[i + 1] && !openings[i + 1] ? lines[i + 1] : '')) return;
    else if (last) last.text += ` ${words}`;
    else turns.push({ speaker: '', text: words });
  });
  return turns.filter((turn) => turn.text !== '');
}
