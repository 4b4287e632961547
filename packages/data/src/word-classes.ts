import { createRequire } from 'node:module';

/** The part of compromise's model that says what a word is, apart from any sentence. Its words are in lower case. */
interface Model {
  one: { lexicon: Record<string, string | string[] | undefined> };
  two: { switches: Record<string, string | undefined>; orgWords: object; placeWords: object };
}

let loaded: Model | undefined;
const model = () => (loaded ??= (createRequire(import.meta.url)('compromise/two') as { model(): Model }).model());

const isOneOf = (classes: RegExp) => (word: string) => classes.test(String(model().one.lexicon[word.toLowerCase()]));

/** `Carl`, and also `Mark` and `Rose`, which are ordinary words as well. */
export const isGivenName = (word: string) =>
  isOneOf(/(Male|Female|First)Name/)(word) ||
  /Person/.test(String(model().two.switches[word.toLowerCase()])) ||
  /^(Will|May|Hope|Ivy)$/.test(word);

/** A given name or a place that is seldom anything else: `Carl`, `Toronto`. */
export const isPlainName = isOneOf(/^(MaleName|FemaleName|City|Country|Region)$/);
/** Any other part of a name: `Taylor`, `Siemens`. */
export const isProper = isOneOf(/LastName|Person|Place|Organization/);
/** `president`, `friend`. */
export const isRole = isOneOf(/Actor|Honorific/);
/** `yesterday` and `Monday`, but not `Sun`. */
export const isTime = (word: string) => word.length > 3 && isOneOf(/Date|WeekDay|Holiday/)(word);
export const isMonth = (word: string) => word === 'May' || word === 'March' || isOneOf(/Month/)(word);
export const isExclamation = isOneOf(/Expression/);
export const isNationality = isOneOf(/Demonym/);
export const isListed = (word: string) => Object.hasOwn(model().one.lexicon, word.toLowerCase());

/** A word for a kind of organization or place: `bank`, `gulf`. */
export const isInstitution = (word: string) =>
  [model().two.orgWords, model().two.placeWords].some((words) =>
    [word, word.replace(/s$/, '')].some((form) => Object.hasOwn(words, form.toLowerCase())),
  );

/** A word of the language that is no name for anybody: `verdict`, unlike `doctor` and `Rose`. */
export const isOrdinary = (word: string) =>
  isListed(word) && !isGivenName(word) && !isRole(word) && !isProper(word) && !isOneOf(/Pronoun/)(word);
