/** The ways in which transcripts and chat exports mark the start of a turn. */
import { isHeading, isPerson, isPlainWord, nameLikeness } from './speaker-names.js';

/** The start of a turn: who speaks, and the words on that line. */
export interface Opening {
  label: string;
  text: string;
}

/** For each line, the turn that it opens. */
type Layout = (Opening | undefined)[];

const time = String.raw`\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[AP](?:\. ?)?M\.?|Z)?`;
const month = String.raw`(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?`;
const date = String.raw`\d{1,4}[./-]\d\d?(?:[./-]\d{1,4})?|(?:${month} \d\d?(?:st|nd|rd|th)?|\d\d? ${month})(?:,? \d{4})?|Today|Yesterday|[a-z]{3,6}day`;
const stamp = String.raw`[[(]?(?:(?:${date})(?:[,; ]{1,4}(?:at )?|T))?${time}(?: ?(?:-->|[-–]) ?${time}|, (?:${date}))?[\])]?`;
const pattern = (source: string) => new RegExp(source, 'iu');

const stampFirst = pattern(String.raw`^${stamp}(?: ?[-–—|] |:? +|(?<=\]))(?=\S)`);
const stampLast = pattern(String.raw`^(.{1,80}?)(?:,? +(?:[-–—] )?|(?=[[(]))${stamp}$`);
const stampAlone = pattern(`^${stamp}$`);
const dated = /^\[?\d{1,4}([./-])\d\d?\1\d{1,4}[,; ]{1,4}\d\d?:\d\d\S*(?: [ap](?:\. ?)?m\.?)?(?:\]| -) /i;
/** The colon of a time or of an address is not a speaker's. */
const colon = pattern(String.raw`^([\p{L}\p{N}\p{So}+(].{0,79}?)(?:,? +${stamp})? ?(?:：|:(?!//)(?!(?<=\d:)\d))`);
const bracketed = /^(?:<([^<>]{1,40})>|\[([^[\]]{1,40})\]:?) (?=\S)/;
/** Zoom's chat. */
const addressed = /^From (.+?)(?: to .+)?$/i;

export const isStamp = (line: string) => stampAlone.test(line);
/** WhatsApp puts the full date before each message, and before each notice of its own. */
export const hasDate = (line: string) => dated.test(line);

const tidy = (label: string) =>
  label
    .replace(/\s+/g, ' ')
    .replace(/^\[(.*)\]$/, '$1')
    .trim();

function labelled(line: string): Opening | undefined {
  const [start, ...groups] = bracketed.exec(line) ?? colon.exec(line) ?? [];
  const label = groups.find((group) => group);
  if (!start || !label) return undefined;
  const text = line.slice(start.length).trim();
  // Brackets also hold times and remarks, such as "[door opens]".
  const isRemark = start.startsWith('[') && (isStamp(label) || isStamp(text) || nameLikeness(label) !== 'written');
  return isRemark ? undefined : { label: tidy(label), text };
}

function timesOf(layout: Layout): (opening: Opening) => number {
  const counts = new Map<string, number>();
  for (const one of layout)
    if (one) counts.set(one.label.toLowerCase(), (counts.get(one.label.toLowerCase()) ?? 0) + 1);
  return ({ label }) => counts.get(label.toLowerCase())!;
}

const sizeOf = (layout: Layout) => layout.filter((opening) => opening).length;
const mostFirst = (a: Layout, b: Layout) => sizeOf(b) - sizeOf(a);

/** `12/03/2024, 14:05 - Ana: words`, as in WhatsApp, Zoom's chat and IRC. */
const afterTime = (lines: string[]): Layout =>
  lines.map((line) => {
    const [start] = stampFirst.exec(line) ?? [];
    const opening = start ? labelled(line.slice(start.length).replace(/^~ ?/, '')) : undefined;
    const label = opening?.label.replace(addressed, '$1');
    return opening && label && nameLikeness(label) ? { ...opening, label } : undefined;
  });

/** `Ana: words`. */
function beforeColon(lines: string[]): Layout {
  const timed = afterTime(lines);
  const all = lines.map((line, i) => timed[i] ?? labelled(line));
  const times = timesOf(all);
  const layout = all.map((opening, i) => {
    const likeness = opening && !isHeading(opening.label) && nameLikeness(opening.label);
    if (!opening || !likeness) return undefined;
    if (likeness === 'written' || timed[i] || times(opening) > 1) return opening;
    // Once only, "john smith:" is a name unless it goes on with a wrapped sentence. "Two things:" starts one.
    const before = lines[i - 1] ?? '';
    const isWrapped = /[\p{L},]$/u.test(before) && (!all[i - 1] || before.length > 50);
    return isWrapped || /^\p{Lu}.* \p{Ll}\S*$/u.test(opening.label.replace(/\S*['’]s .*/, '')) ? undefined : opening;
  });
  const openings = layout.filter((opening) => opening !== undefined);
  const isStray =
    openings.length === 1 &&
    !isPerson(openings[0].label) &&
    lines.findIndex((line) => line !== '') < layout.indexOf(openings[0]);
  return isStray || openings.every((opening) => times(opening) === 1 && isPlainWord(opening.label)) ? [] : layout;
}

/** A line that is all name. Unless it is set off from its time, "see you 10:30" is a message. */
function heading(text: string, isSetOff = false): Opening | undefined {
  const label = tidy(text);
  const likeness = /[:：]|\p{L}{3}\.$/u.test(label) || isHeading(label) ? undefined : nameLikeness(label);
  return likeness === 'written' || (likeness && isSetOff) ? { label, text: '' } : undefined;
}

/** A name and a time on the line above the words, as in Otter, Teams and Discord. */
const besideTime = (lines: string[]): Layout =>
  lines.map((line) => {
    const [start] = stampFirst.exec(line) ?? [];
    const name = start ? line.slice(start.length) : stampLast.exec(line)?.[1];
    return name && !isStamp(line) ? heading(name, /\s\s|[—[]/.test(line)) : undefined;
  });

/** A name, a time and the words, each on a line, as in Slack. There a further message has only its time above it. */
const aboveTime = (lines: string[]): Layout =>
  lines.map((line, i) => {
    const next = lines[i + 1] ?? '';
    const isMessage = isStamp(lines[i - 1] ?? '') || isStamp(line);
    return isStamp(next) && !isMessage ? heading(line, /M$/i.test(next)) : undefined;
  });

/** Headings and lists have these two layouts too. Speakers differ in that they come round again, or are people. */
function ifSpoken(layout: Layout): Layout {
  const times = timesOf(layout);
  const spoken = layout.map((opening) =>
    opening && (times(opening) > 1 || isPerson(opening.label)) ? opening : undefined,
  );
  return sizeOf(spoken) > 1 && 2 * sizeOf(spoken) > sizeOf(layout) ? spoken : [];
}

/** A name alone above the words, as in a script. */
function alone(lines: string[]): Layout {
  const names = lines.map((line) =>
    /^[# ]*\p{Lu}.{0,40}$/u.test(line) ? heading(line.replace(/^#+ /, '')) : undefined,
  );
  return ifSpoken(names.map((name, i) => (names[i - 1] ? undefined : name)));
}

/** `Ana - words`, or a tab between them. */
function beforeDash(lines: string[]): Layout {
  const layout = lines.map((line) => {
    const [, name = '', text = ''] = /^(.{1,40}?)(?: [-–—] | {2,})(.*)/.exec(line) ?? [];
    const opening = heading(name);
    return opening && { ...opening, text };
  });
  return 2 * sizeOf(layout) > lines.filter((line) => line !== '').length ? ifSpoken(layout) : [];
}

/** The turn that each line opens. A file has one layout: the one that finds the most turns in it. */
export function openingsOf(lines: string[]): Layout {
  const [timed, plain] = [afterTime(lines), beforeColon(lines)];
  // Where messages have a time, a line without one is within a message, whatever it starts with.
  const isChat = timed.some((opening, i) => opening && hasDate(lines[i])) || 2 * sizeOf(timed) > sizeOf(plain);
  const inline = isChat ? timed : plain;
  const [above] = [besideTime(lines), aboveTime(lines)].sort(mostFirst);
  // Either kind of line can stand within a turn of the other, so the kind that comes first counts double.
  const first = above.findIndex(Boolean);
  const weight = first < inline.findIndex(Boolean) ? 2 : 1;
  // A single time is an appointment, unless the text starts with it.
  const isHeaded = sizeOf(above) > 1 || first === lines.findIndex((line) => line !== '');
  if (isHeaded && weight * sizeOf(above) > sizeOf(inline)) return above;
  return sizeOf(inline) > 0 ? inline : [alone(lines), beforeDash(lines)].sort(mostFirst)[0];
}
