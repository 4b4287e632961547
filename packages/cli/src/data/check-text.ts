import type { CheckReport, FileReport, Tally } from '@ie-prompt/data';

const count = (number: number, noun: string) => `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;

const tally = (title: string, { count, first }: Tally) => (count > 0 ? [`${title}: ${count}, first at ${first}`] : []);

function describeFile(file: FileReport): string {
  const types = Object.entries(file.types);
  const documents = file.documents > 0 ? ` in ${count(file.documents, 'document')}` : '';
  const totals =
    file.kind === 'relations'
      ? [count(file.pairs, 'pair'), count(file.labels, 'relation'), `${count(file.negatives, 'pair')} without one`]
      : [count(file.labels, 'event'), `${count(file.negatives, 'example')} without one`];
  const lines = [
    `${count(file.examples, 'example')}${documents}: ${totals.join(', ')}`,
    count(types.length, 'type'),
    ...types.map(([type, number]) => `${number.toLocaleString('en').padStart(9)}  ${type}`),
    ...(file.unseenTypes.length > 0 ? [`Types that the first file lacks: ${file.unseenTypes.join(', ')}`] : []),
    ...tally('Duplicate texts', file.repeatedTexts),
    ...tally(`Duplicate ${file.kind === 'relations' ? 'pairs' : 'events'}`, file.repeatedLabels),
    ...tally('Pairs with an argument that is not in the text', file.absentArguments),
    ...(file.badRecords > 0 ? [`Bad records: ${file.badRecords}`] : []),
  ];
  return [file.path, ...lines].join('\n  ');
}

/** The report of `check`, without its problems, which go to stderr. */
export function describeCheck({ files, overlaps }: CheckReport): string {
  const overlap = overlaps.map(
    ({ paths, texts, documents }) =>
      `Overlap of ${paths.join(' and ')}: ${count(texts, 'text')}, ${count(documents, 'document')}`,
  );
  return [...files.map(describeFile), overlap.join('\n')].join('\n\n').trimEnd();
}
