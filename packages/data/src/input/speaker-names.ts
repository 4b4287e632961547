/** What the label of a turn says about who speaks. */
import { isGivenName, isOrdinary, isRole } from '../word-classes.js';

const oneOf = (words: string) => new RegExp(`^(?:${words.replaceAll(' ', '|').replaceAll('_', ' ')})$`, 'i');

/** Labels of a document's parts. */
const heading = oneOf(
  'updates? updated notes? edit nb ps p\\.s\\. fyi tl;dr todo re fwd? cc from to sent subject title topics? date time ' +
    'duration location place venue attendees participants speakers present absent apologies agenda summary abstract ' +
    'keywords tags source link url e-?mail phone address background context overview status results? breaking warning ' +
    'important reminder example tip decisions? actions? action_items? next_steps? transcript recording meeting ' +
    'meeting_\\w+ language scene correction conclusions? introduction description announcement disclaimer ' +
    "editor['’]s_note (?:step|item|part|chapter|section|figure|table|act|update|note)_\\d+",
);
const smallWord = oneOf(
  "the this that these those is are was were be it it's he she we they you i to of in on at for with as but or if not " +
    'here there what said says asked wrote like follows following',
);
const particle = oneOf('van von der den de la del da di du bin al and &');
const suffix = oneOf('jr\\.? sr\\.? ii iii ph\\.?d\\.? m\\.?d\\.? esq\\.? c[eftom]o vp');
const phone = /^\+?[\d(][\d ()\p{Pd}.]{6,}$/u;
const qualifier = / ?(?:[([|].*)$/;

const wordsOf = (name: string) => name.split(/[\s,，]+/).filter((word) => word !== '');
const bare = (label: string) => (phone.test(label) ? label : label.replace(qualifier, ''));

export const isHeading = (label: string) => heading.test(label);

export const isPerson = (label: string) => isGivenName(label.split(' ')[0]);

/** A word such as "Verdict", which may be somebody's nickname, but is more likely to head a paragraph. */
export const isPlainWord = (label: string) =>
  /^\p{L}{3,}$/u.test(label) && (isOrdinary(label) || /(tion|ment|sis)$/.test(label));

/**
 * How much a label looks like a name: `written` as one, `possible` ("john smith", "Ana's mum"), or not at all, like
 * the start of a sentence.
 */
export function nameLikeness(label: string): 'written' | 'possible' | undefined {
  if (phone.test(label)) return 'written';
  const name = bare(label);
  const words = wordsOf(name);
  const isShort = name.split(/[,，]/).every((one) => wordsOf(one).filter((word) => !particle.test(word)).length <= 4);
  if (!/\p{L}/u.test(name) || !isShort || /[!?"“”。;]/.test(name)) return undefined;
  if (words.length > 1 && words.some((word) => smallWord.test(word) && /^\p{Ll}/u.test(word))) return undefined;
  const isLower = (word: string) => /^\p{Ll}/u.test(word) && !particle.test(word);
  return words.some(isLower) ? 'possible' : 'written';
}

/**
 * Gives the `speaker` of a turn for each label of one transcript. It is spelled one way, has no remark in brackets,
 * and has a comma only between several people, so that "Ortiz, Ben" becomes "Ben Ortiz".
 */
export function speakerNames(labels: readonly string[]): (label: string) => string {
  const distinct = [...new Set(labels)];
  const spellings = new Map(distinct.toReversed().map((label) => [bare(label).toLowerCase(), bare(label)]));
  const speaksAlone = (name: string) => spellings.has(name.toLowerCase());
  // "Tom (Sales)" and "Tom (Legal)" are two people, and "Tom (laughing)" is Tom.
  const isAffiliated = (label: string) => / [([]\p{Lu}\p{Ll}/u.test(label);
  const affiliations = new Map<string, number>();
  for (const name of distinct.filter(isAffiliated).map(bare)) affiliations.set(name, (affiliations.get(name) ?? 0) + 1);

  function peopleOf(name: string): string[] {
    const joined = name.split(/ ?[,，] ?| and | & /);
    if (joined.every(speaksAlone)) return joined;
    const parts = name.split(/ ?[,，] ?/).filter((part) => part !== '' && !suffix.test(part));
    if (parts.length !== 2 || parts.some(speaksAlone) || /[\d，]/.test(name)) return parts;
    const [last, first] = parts.map(wordsOf);
    if (last.length > 1 && isRole(first[first.length - 1])) return [parts[0]];
    const areTwo =
      (isGivenName(last[0]) && !particle.test(last[0])) ||
      last[0].endsWith('.') ||
      (last.length > 1 && first.length > 1);
    return areTwo ? parts : [`${parts[1]} ${parts[0]}`];
  }

  const names = new Map(
    distinct.map((label) => {
      if (isAffiliated(label) && affiliations.get(bare(label))! > 1) return [label, label.replace(/[,，]/g, '')];
      const people = peopleOf(spellings.get(bare(label).toLowerCase())!);
      return [label, people.map((name) => spellings.get(name.toLowerCase()) ?? name).join(', ')];
    }),
  );
  return (label) => names.get(label)!;
}
