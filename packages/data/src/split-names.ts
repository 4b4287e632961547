export type Split = 'train' | 'dev' | 'test';

/** Training comes first, so that `train_dev` is training data. */
const words: [Split, RegExp][] = [
  ['train', /^train(ing)?(set|data)?$/],
  ['dev', /^(dev|devel|development|val|valid|validation|testa)(set|data)?$/],
  ['test', /^(test|testing|testb|devtest|eval|heldout|holdout)(set|data)?$/],
];

const splitIn = (parts: string[]) => words.find(([, word]) => parts.some((part) => word.test(part)))?.[0];

/** The split that a file or a folder has for its whole name, apart from its endings: `dev`, `Test.jsonl`. */
export const splitCalled = (name: string) => splitIn([name.toLowerCase().split('.')[0]]);

/** The split that is a word of the name, as in `ace_dev.json`, `testSet2` and `eng.testb`. */
export const splitMentioned = (name: string) =>
  splitIn(name.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/).map((part) => part.toLowerCase()));

/** Which of the names in a folder are this split's. Beside LitBank's folders stand their lists, `train.ids`. */
export function namesOfSplit(names: string[], split: Split): string[] {
  const data = names.filter((name) => !name.startsWith('.') && !name.endsWith('.ids'));
  const called = data.filter((name) => splitCalled(name) === split);
  return called.length > 0 ? called : data.filter((name) => splitMentioned(name) === split);
}
