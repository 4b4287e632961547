import { fixture } from '../../backbones/test/scratch.js';
import { jsonl, save } from '../../data/test/scratch.js';

const WORDS = 'burst fled shelled married died sold fined elected sailed hired sued met'.split(' ');

/** Twelve types, the earlier ones commoner, which is enough for the zero-shot experiment. */
const sentences = WORDS.flatMap((word, i) =>
  ['Ida', 'Bo']
    .slice(0, i < 10 ? 2 : 1)
    .map((name) => ({ text: `${name} ${word} today.`, events: [{ type: `T_${word}`, text: word }] })),
);

const dialogues = ['brother', 'boss', 'brother', 'friend'].map((word, i) => ({
  turns: [
    { speaker: 'Ana', text: `Tomas is my ${word}, since ${i} years.` },
    { speaker: 'Bo', text: 'I see.' },
  ],
  pairs: [
    { head: 'Ana', tail: 'Tomas', relations: [{ type: `per:${word}`, trigger: word }] },
    { head: 'Bo', tail: 'Tomas', relations: [] },
  ],
}));

export const examplesFor = ({ kind }) => (kind === 'events' ? sentences : dialogues);

/** The flags that run an experiment on a tiny checkpoint and a few examples. */
export function tiny(task): string[] {
  const examples = examplesFor(task);
  const data = save({
    'train.jsonl': jsonl(...examples),
    'val.jsonl': jsonl(examples[0]),
    'Test.JSONL': jsonl(...examples.slice(-2)),
  });
  const backbone = fixture(task.kind === 'events' ? 't5' : 'roberta');
  return ['--data', data, '--backbone', backbone, '--epochs', '1', '--threads', '1', '--set', 'precision=fp32'];
}
