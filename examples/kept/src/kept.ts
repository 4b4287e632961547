/** KEPT: Knowledge-enhanced Prompt Tuning for Dialogue-based Relation Extraction (An et al., LREC-COLING 2024), section 3. */
import {
  Cloze,
  createRandom,
  defineTask,
  field,
  mask,
  maskedTokenLoss,
  multiLabelLoss,
  NO_RELATION,
  optimizerFor,
  type Random,
  type RelationExample,
  relationExtraction,
  relationWords,
  sep,
  soft,
  supervisedContrastive,
  template,
  train,
  trainingSettings,
  tuningFor,
  turnsOf,
  verbalizer,
  verbalizerLoss,
  withRelations,
} from '@ie-prompt/core';
import { z } from 'zod';
import { about } from './about.js';
import {
  argument,
  dialoguePieces,
  hasNumberedSpeakers,
  hiddenRanges,
  pairCast,
  sharedCast,
  speakerTokens,
  withNumberedSpeakers,
} from './dialogue.js';

const weight = (value: number) => z.number().nonnegative().default(value);

/** The defaults are those of section 4.1.3. */
const settings = trainingSettings({
  backbone: 'FacebookAI/roberta-base',
  epochs: 30,
  batchSize: 8,
  rate: 2e-5,
  weightDecay: 0.01,
  // Prompts are kept in units of an embedding's size, about 0.1 in RoBERTa, so this is the paper's one rate.
  promptRate: 2e-4,
  promptWeightDecay: 0.01,
}).extend({
  relationWeight: weight(1),
  triggerWeight: weight(0.4),
  contrastWeight: weight(0.3),
  temperature: z.number().positive().default(0.07),
  contrastForm: z.enum(['averaged', 'summed']).default('averaged'),
  /** Gives each pair another with the same relations in its batch. It cannot be combined with `shared`. */
  classBatches: z.boolean().optional(),
  triggerReduction: z.enum(['mean', 'sum']).default('mean'),
  /** The share of words that is masked for a pair without a trigger. */
  maskShare: z.number().min(0).max(1).default(0.1),
  /** `sigmoid` lets a pair have several relations, under DialogRE's two thresholds. */
  head: z.enum(['softmax', 'sigmoid']).default('softmax'),
  trainableVerbalizer: z.boolean().default(true),
  /** One pass over a dialogue for all its pairs. */
  shared: z.boolean().default(false),
  /** Words for some labels, in place of those in their names. */
  labelWords: z.record(z.string(), z.string()).default({}),
});

export const kept = defineTask({
  ...about,
  ...relationExtraction,
  settings,

  words: {
    setting: 'labelWords',
    draft: (_, { settings, labels }) =>
      Promise.resolve({
        words: { ...Object.fromEntries(labels.map((label) => [label, relationWords(label)])), ...settings.labelWords },
      }),
  },

  prepare: (examples) => Promise.resolve({ numberedSpeakers: hasNumberedSpeakers(examples) }),

  async build({ backbone, settings, labels, state }) {
    const { shared, temperature, seed } = settings;
    const multiLabel = settings.head === 'sigmoid';
    const given = new Map(Object.entries(settings.labelWords));
    const textOf = (label: string) =>
      given.get(label) ?? (label === NO_RELATION ? 'unanswerable' : relationWords(label));
    const outputs = multiLabel ? labels : [...labels, NO_RELATION];
    const [dialogue, head, tail] = [field('dialogue', { truncate: 'end' }), field('head'), field('tail')];

    const model = await Cloze.create(backbone, {
      // Equations 3, 5 and 7.
      template: template`${dialogue}${sep}${soft()} ${head}${soft()}${mask}${soft()} ${tail}${soft()}`,
      masked: template`${dialogue}${sep} ${head} ${field('relation')} ${tail}`,
      verbalizer: verbalizer(Object.fromEntries(outputs.map((label) => [label, textOf(label)])), {
        trainable: settings.trainableVerbalizer,
      }),
      tokens: speakerTokens(shared),
      // Equation 9.
      losses: {
        relation: {
          weight: settings.relationWeight,
          of: ({ scores, labels }) => (multiLabel ? multiLabelLoss : verbalizerLoss)(scores, labels),
        },
        trigger: {
          weight: settings.triggerWeight,
          of: ({ masked }) => maskedTokenLoss(masked.scores, masked.targets, { reduction: settings.triggerReduction }),
        },
        contrast: {
          weight: settings.contrastWeight,
          of: ({ states, labels }) =>
            supervisedContrastive(states, labels, { temperature, form: settings.contrastForm }),
        },
      },
      ...{ multiLabel, shared, ...tuningFor(settings) },
    });

    /** One prompt for each pair. */
    function questions(input: RelationExample) {
      const example = state?.numberedSpeakers ? withNumberedSpeakers(input) : input;
      const turns = turnsOf(example);
      const common = shared ? { cast: sharedCast(turns), pieces: dialoguePieces(turns, sharedCast(turns)) } : undefined;
      return example.pairs.map((pair) => {
        const cast = common?.cast ?? pairCast(turns, pair);
        const types = pair.relations.map(({ type }) => type);
        return {
          ...{ id: example.id, turns, pair, cast },
          dialogue: common?.pieces ?? dialoguePieces(turns, cast, pair),
          head: argument(pair.head, cast),
          tail: argument(pair.tail, cast),
          label: types.length > 0 || multiLabel ? types : [NO_RELATION],
          triggers: pair.relations.flatMap(({ trigger }) => trigger ?? []),
        };
      });
    }
    type Question = ReturnType<typeof questions>[number];

    function withMasked(question: Question, random: Random) {
      const { turns, pair, cast, head, tail, triggers, label } = question;
      const hidden = hiddenRanges(turns, triggers, settings.maskShare, random);
      const relation = (label.length > 0 ? label : [NO_RELATION]).map(textOf).join(' and ');
      return { ...question, masked: { dialogue: dialoguePieces(turns, cast, pair, hidden), head, tail, relation } };
    }

    /** The masked pass belongs to one pair. With sharing it runs for one of each dialogue, by choice one with a trigger. */
    function addMaskedPass(batch: Question[], random: Random) {
      if (settings.triggerWeight === 0) return batch;
      const ranked = random.shuffled(batch).sort((a, b) => Math.sign(a.triggers.length) - Math.sign(b.triggers.length));
      const chosen = new Set(shared ? new Map(ranked.map((question) => [question.turns, question])).values() : batch);
      return batch.map((question) => (chosen.has(question) ? withMasked(question, random) : question));
    }

    return {
      model,

      train: (examples, options) =>
        train(model, examples.flatMap(questions), {
          ...options,
          optimizer: optimizerFor(settings),
          groupBy: shared ? ({ turns }) => turns : undefined,
          classOf: settings.classBatches ? ({ label }) => JSON.stringify(label.toSorted()) : undefined,
          prepare: addMaskedPass,
        }),

      tune: async (dev) => (multiLabel ? model.tuneThreshold(dev.flatMap(questions)) : undefined),

      predict: async (examples, options) =>
        withRelations(examples, await model.predict(examples.flatMap(questions), options)),

      async preview(example) {
        const asked = questions(example).map((question) => withMasked(question, createRandom(seed)));
        const masked = await model.previewMasked(asked);
        return (await model.preview(asked)).map(({ prompt, cut }, i) => ({
          prompt,
          cut,
          target: asked[i].masked.relation,
          masked: masked[i].prompt,
        }));
      },
    };
  },
});
