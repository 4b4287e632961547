/** Compiled and never run. A line after `@ts-expect-error` must fail to compile, and every other line must not. */
import * as core from '@ie-prompt/core';

const { Cloze, field, mask, Seq2Seq, soft, template, train, verbalizer } = core;
declare const backbone: core.Backbone;

const prompt = template`${field('text')}${soft(2)} ${field('head')} ${mask}`;
const definition = { template: prompt, verbalizer: verbalizer({ yes: 'yes', no: ['no', 'never'] }) };
const model = await Cloze.create(backbone, definition);
const input = { text: 'a', head: 'b' };

await train(model, [{ ...input, label: 'yes' }], { dev: [{ ...input, label: 'no' }] });
await train(model, [{ ...input, label: ['yes', 'no'] }]);
await train(model, [{ ...input, label: 'yes' as const, id: 7 }], { classOf: ({ id }) => id });
// @ts-expect-error a wrong label
await train(model, [{ ...input, label: 'maybe' }]);
// @ts-expect-error a wrong label among several
await train(model, [{ ...input, label: ['yes', 'maybe'] }]);
// @ts-expect-error a wrong label in dev
await train(model, [{ ...input, label: 'yes' }], { dev: [{ ...input, label: 'maybe' }] });
// @ts-expect-error a label that may be any string
await train(model, [] as { text: string; head: string; label: string }[]);
// @ts-expect-error no label
await train(model, [input]);
// @ts-expect-error a missing field
await train(model, [{ text: 'a', label: 'yes' }]);
// @ts-expect-error a missing field in a list that was made before
await train(model, [] as { text: string; label: 'yes' }[]);

const [best] = await model.predict([input]);
best.label satisfies 'yes' | 'no';
// @ts-expect-error a missing field
await model.predict([{ text: 'a' }]);
// @ts-expect-error a wrong label
void (best.label === 'maybe');
// @ts-expect-error a wrong label
void best.scores.maybe;

for (const other of [
  await Cloze.load('folder', { definition }),
  await Cloze.loadPeft('folder', backbone, definition),
  await Cloze.create(backbone, { template: prompt, verbalizer: core.prototypes(['yes', 'no']) }),
  await Cloze.create(backbone, { template: prompt, verbalizer: core.expandedVerbalizer({ yes: 'yes', no: 'no' }) }),
  await Cloze.create(backbone, {
    ...definition,
    template: await core.openPromptTemplate(`{"placeholder": "text"} {'meta':'head'} {"mask"}`, backbone.tokenizer),
  }),
])
  other satisfies { labels: readonly ('yes' | 'no')[]; definition: { template: core.Template<'text' | 'head'> } };

const imported = await core.openPromptTemplate(`{"placeholder": "a"} {'meta':'b'} {"mask"}`, backbone.tokenizer);
const fromString = await Cloze.create(backbone, { ...definition, template: imported });
await fromString.predict([{ a: '', b: '' }]);
// @ts-expect-error a missing field
await fromString.predict([{ a: '' }]);

const writer = await Seq2Seq.create(backbone, { template: template`${field('text')} ${field('head')}` });
await train(writer, [{ ...input, target: 'c' }]);
await writer.predict([input]);
// @ts-expect-error no target
await train(writer, [input]);
// @ts-expect-error a missing field
await train(writer, [{ text: 'a', target: 'c' }]);
// @ts-expect-error a missing field
await writer.predict([{ text: 'a' }]);
