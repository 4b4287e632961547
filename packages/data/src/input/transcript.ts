import type { Turn } from '../examples.js';
import { lineBreak } from './source.js';

const timestamp = String.raw`(?:[[(]?\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[AP]M)?[\])]?)`;
const name = String.raw`[\p{L}\p{N}][^:：!?"“”。]{0,79}?`;
/** The colon of a time or of an address is not a speaker's. */
const opening = new RegExp(
  String.raw`^(?:${timestamp} )?(${name})(?: ${timestamp})? ?(?:：|:(?!//)(?!(?<=\d:)\d))`,
  'u',
);

/** Names are short, and one of several words ends in a capital or a number, unlike the start of a wrapped sentence. */
const isName = (words: string[]) => words.length <= 4 && (words.length === 1 || !/^\p{Ll}/u.test(words.at(-1) ?? ''));

/** `Name: words` on each line. A line without a name goes on with the turn before it. */
export function parseTranscript(text: string): Turn[] {
  const turns: Turn[] = [];
  for (const line of text.split(lineBreak).map((raw) => raw.trim())) {
    const [start, speaker] = opening.exec(line) ?? [];
    const last = turns.at(-1);
    if (start && speaker?.split(/, ?/).every((one) => isName(one.trim().split(/\s+/)))) {
      turns.push({ speaker: speaker.trim(), text: line.slice(start.length).trim() });
    } else if (line !== '') {
      if (last) last.text += last.text === '' ? line : ` ${line}`;
      else turns.push({ speaker: '', text: line });
    }
  }
  return turns;
}
