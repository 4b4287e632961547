import {
  collect,
  type EventExample,
  kindOf,
  labelsOf,
  readExamples,
  type ReadOptions,
  type RelationExample,
} from '@ie-prompt/data';
import { scoreEvents, scoreRelations } from '@ie-prompt/metrics';
import { printScores } from './scores.js';

export interface ScoreOptions extends Pick<ReadOptions, 'from' | 'kind'> {
  json?: boolean;
}

export async function score(
  goldFile: string,
  predictedFile: string,
  { json, ...options }: ScoreOptions,
): Promise<void> {
  const gold = await collect(readExamples(goldFile, options));
  const kind = kindOf(gold[0]);
  const predicted = await collect(readExamples(predictedFile, { kind, goldTypes: labelsOf(gold) }));
  // Refuses a type that the two files spell differently.
  labelsOf([...gold, ...predicted]);
  const scores =
    kind === 'events'
      ? scoreEvents(gold as EventExample[], predicted as EventExample[])
      : scoreRelations(gold as RelationExample[], predicted as RelationExample[]);
  await printScores({ scores, predicted }, { json });
}
