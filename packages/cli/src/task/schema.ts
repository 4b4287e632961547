import { draftSchema, type Task } from '@ie-prompt/core';
import { note, print, visible } from '../print.js';
import { percent, table } from '../scores.js';
import { examplesIn, type SchemaFlags, settingsOf } from './flags.js';

export async function schema(task: Task, file: string, flags: SchemaFlags): Promise<void> {
  const { settings, byLabel } = await draftSchema(task, await examplesIn(task, file, flags, { training: true }), {
    settings: await settingsOf(flags),
    onNote: note,
    dev: flags.dev === undefined ? undefined : await examplesIn(task, flags.dev, flags),
  });
  await print(JSON.stringify(settings, null, 2));
  const rows = Object.entries(byLabel);
  const cells = rows.map(([label, { count, figures }]) => [
    visible(label),
    String(count),
    ...Object.values(figures).map(percent),
  ]);
  note(table([['', 'Count', ...Object.keys(rows[0][1].figures)], ...cells]));
}
