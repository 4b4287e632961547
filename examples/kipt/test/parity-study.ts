import { kipt } from '../src/index.js';

/** A sentence, its K(x), and its triggers with their types. */
const sentences = [
  ['Rebels shelled the port at dawn.', 'shelled Conflict: Attack; ', { shelled: 'Conflict:Attack' }],
  [
    'The army attacked the camp, and the driver died.',
    'attacked Conflict: Attack; died Life: Die; army Conflict: Attack; ',
    { attacked: 'Conflict:Attack', died: 'Life:Die' },
  ],
  ['Nothing happened.', '', {}],
  ['Police arrested the mayor when the war ended.', 'war Conflict: Attack; ', { arrested: 'Justice:Arrest' }],
  ['Two people died in the hills.', 'died Life: Die; ', { died: 'Life:Die' }],
  ['The teachers read about the history of the war.', 'war Conflict: Attack; ', {}],
  ['They arrested him.', '', { arrested: 'Justice:Arrest' }],
];

const examples = sentences.map(([text, , triggers], i) => ({
  id: String(i),
  text,
  events: Object.entries(triggers).map(([word, type]) => {
    const start = text.indexOf(word);
    return { type, text: word, start, end: start + word.length };
  }),
}));

export const study = {
  task: kipt,
  url: import.meta.url,
  examples,
  // K(x) is given, so that the fixtures do not depend on how WordNet's hints are ranked.
  edit: (prompt) => ({ ...prompt, knowledge: sentences[prompt.id][1] }),
  cases: [
    { name: 'T5', folder: 't5', backbone: 't5', settings: { batchSize: 4 } },
    { name: 'Flan-T5', folder: 'flan-t5', backbone: 'flan-t5', settings: { batchSize: 4 } },
    { name: 'a frozen T5', folder: 'frozen', backbone: 't5', settings: { batchSize: 4, tune: 'prompt', clip: 0.5 } },
  ],
  real: { backbone: 'google-t5/t5-small', examples: examples.slice(0, 4), settings: { batchSize: 4 } },
};
