import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Cloze, field, mask, template, verbalizer } from '../src/index.js';
import { owned } from './tiny.js';

/** The cloze that tools/peft_reference.py scores. */
export const cloze = {
  template: template`${field('text')}${mask}`,
  verbalizer: verbalizer({ shelled: 'shelled', died: 'died', teacher: 'teacher' }),
};

export const referenceIn = (folder) => JSON.parse(readFileSync(join(folder, 'reference.json'), 'utf8'));

/** The largest difference of a log-probability from the reference's. */
export async function distance(model, { texts, words, scores }) {
  const predictions = await model.predict(texts.map((text) => ({ text })));
  const gaps = predictions.flatMap((own, i) => words.map((word, j) => Math.log(own.scores[word]) - scores[i][j]));
  return Math.max(...gaps.map(Math.abs));
}

/** Ours has the reference's scores, and the backbone alone does not. */
export async function expectScores(model, backbone, reference) {
  const gap = await distance(model, reference);
  expect(gap).toBeLessThan(1e-3);
  expect(await distance(await owned(Cloze.create(backbone, { ...cloze, tune: 'prompt' })), reference)).toBeGreaterThan(
    0.01,
  );
  return gap;
}
