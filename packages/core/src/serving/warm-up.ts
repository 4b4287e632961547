import type { Example, Kind } from '@ie-prompt/data';
import type { Replica } from './replica.js';

const turns = [
  { speaker: 'Ida', text: 'I met your brother in Oslo.' },
  { speaker: 'Bo', text: 'He works there.' },
];
const SAMPLES: Record<Kind, Example[]> = {
  events: [{ text: 'The old mill burned down on Monday.', events: [] }],
  relations: [
    { turns, pairs: [{ head: 'Ida', tail: 'Bo', relations: [] }] },
    { turns, pairs: [], raw: true },
  ],
};

/** A replica's first answer loads its graphs and word lists, which no caller should wait for. */
export async function warmUp(replica: Replica, kind: Kind): Promise<void> {
  const questions = SAMPLES[kind].map((example, index) => ({ example, index }));
  const step = await replica.answer(questions, 'unbroken');
  // A task may refuse a sample. A fault of the system, such as a full disk, would meet every caller too.
  for (const outcome of 'result' in step ? step.result : [])
    if ('error' in outcome && (outcome.error as NodeJS.ErrnoException).code) throw outcome.error;
}
