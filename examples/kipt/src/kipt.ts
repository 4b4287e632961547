/** KiPT: Knowledge-injected Prompt Tuning for Event Detection (Li et al., COLING 2022), section 3. */
import {
  bySentence,
  createExtractor,
  defineTask,
  deriveDictionary,
  draftConcepts,
  eventDetection,
  type EventExample,
  field,
  type Hint,
  measureKnowledge,
  mlp,
  optimizerFor,
  sentenceExamples,
  Seq2Seq,
  soft,
  template,
  train,
  trainingSettings,
  tuningFor,
} from '@ie-prompt/core';
import { z } from 'zod';
import { about } from './about.js';
import { experiments } from './experiments.js';
import { recordFormat, spell } from './record.js';

/** The defaults are those of section 4.1. */
const settings = trainingSettings({
  backbone: 'google-t5/t5-base',
  epochs: 30,
  batchSize: 16,
  rate: 1e-4,
  weightDecay: 1e-5,
  promptRate: 1e-3,
  promptWeightDecay: 1e-4,
  // The paper tunes the whole backbone only.
  rates: { lora: { rate: 3e-3, promptRate: 1e-3 }, prompt: { rate: 3e-3, promptRate: 3e-3 } },
}).extend({
  softTokens: z.int().nonnegative().default(40),
  /** Whether the soft tokens pass through the MLP of equation 5. */
  mlp: z.boolean().default(true),
  /** The most entries in K(x). 0 leaves K(x) out. */
  hints: z.int().nonnegative().default(6),
  threshold: z.number().min(0.5).max(1).default(0.8),
  /** Concept words by type, beside those that come from the type names and the training triggers. */
  concepts: z.record(z.string(), z.array(z.string())).optional(),
});

export const kipt = defineTask({
  ...about,
  ...eventDetection,
  module: import.meta.url,
  settings,
  experiments,

  fields: {
    knowledge:
      'K(x), as "word Type; " for each hint in text order, with the type spelt as words. It takes WordNet and the ' +
      'dictionary in the state: "kipt preview DATA --model DIR" prints it. It is empty where the setting "hints" is 0.',
    text: 'One sentence. The output is "none", or entries such as "shelled triggers Attack" joined by "and".',
  },

  words: {
    setting: 'concepts',
    async draft(examples, { settings: { concepts, threshold, hints: limit }, labels: types, dev }) {
      const words = await draftConcepts(examples, { types, base: concepts });
      const dictionary = await deriveDictionary(examples, { types, base: words });
      const extractor = await createExtractor(dictionary, { threshold, limit });
      const { byType } = measureKnowledge(extractor, dev ?? examples, { leaveOneOut: !dev });
      return { words, figuresOf: (type) => ({ Recall: byType[type]?.recall ?? 0, Noise: byType[type]?.noise ?? 0 }) };
    },
  },

  prepare: (examples, { settings, labels }) => deriveDictionary(examples, { types: labels, base: settings.concepts }),

  async build({ backbone, settings, labels, state: dictionary }) {
    const { softTokens, hints, threshold, tune } = settings;
    const extractor = await createExtractor(dictionary, { threshold, limit: hints });
    const record = await recordFormat(backbone.tokenizer, labels);

    // Equations 1 and 2.
    const model = await Seq2Seq.create(backbone, {
      template: template`${field('knowledge', { truncate: 'end' })}${soft(softTokens)}${field('text', { truncate: 'end' })}, Events:`,
      encoder: settings.mlp ? mlp() : undefined,
      // K(x) is trainable. Full tuning trains its embeddings; a frozen backbone leaves that to a layer of its own.
      fieldEncoders: tune === 'full' ? {} : { knowledge: mlp({ residual: true }) },
      ...tuningFor(settings),
    });

    const describe = ({ text, type }: Hint) => `${text} ${spell(type)}`;

    /** A training sentence gets K(x) without its own labels, or the model would learn that K(x) is always right. */
    async function prompts(sentences: readonly EventExample[], training: boolean) {
      const read = await record.read(sentences.map(({ text }) => text));
      return sentences.map(({ id, text, events }, i) => {
        const found = extractor.extract(text, { without: training ? events : undefined });
        const knowledge = found.map((hint) => `${describe(hint)}; `).join('');
        const target = record.write(
          read[i],
          events.filter(({ type }) => labels.includes(type)),
        );
        return { id, text, knowledge, found, sentence: read[i], target };
      });
    }

    return {
      model,

      train: async (sentences, options) =>
        train(model, await prompts(sentences, true), { ...options, optimizer: optimizerFor(settings) }),

      predict: (examples, options) =>
        bySentence(examples, async (sentences) => {
          const inputs = await prompts(sentences, false);
          const outputs = await model.predict(inputs, {
            ...options,
            grammar: ({ sentence, found }) => record.grammar(sentence, found),
          });
          return outputs.map(({ value = [], probabilities, truncated }, i) => {
            const events = value.map(({ event, from, to }) => ({
              ...event,
              score: probabilities.slice(from, to).reduce((a, b) => a * b),
            }));
            return {
              text: inputs[i].text,
              events: events.sort((a, b) => a.start - b.start || a.end - b.end),
              truncated,
            };
          });
        }),

      async preview(example, { training }) {
        const inputs = await prompts(sentenceExamples(example), training);
        const shown = (await model.preview(inputs)).map(async ({ prompt, cut }, i) => ({
          prompt,
          cut,
          'K(x)': inputs[i].found
            .map(
              (hint) => `${describe(hint)} (similarity ${hint.similarity.toFixed(2)}, score ${hint.score.toFixed(2)})`,
            )
            .join('; '),
          target: await backbone.tokenizer.decode(inputs[i].target),
        }));
        return Promise.all(shown);
      },
    };
  },
});
