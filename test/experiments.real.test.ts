import { kept } from '@ie-prompt/kept';
import { kipt } from '@ie-prompt/kipt';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tiny } from '../packages/cli/test/grids.js';
import { output } from '../packages/cli/test/terminal.js';

describe.each([kipt, kept])('$name', (task) => {
  const flags = tiny(task);
  const out = join(dirname(flags[1]), task.name);

  test.each(Object.entries(task.experiments))(
    '%s runs end to end on a tiny checkpoint',
    async (name, { rows, figures }) => {
      const table = JSON.parse(
        await output(task, ['experiment', name, ...flags, '--out', out, '--seeds', '1', '--json']),
      );
      expect(Object.keys(table.rows)).toEqual(Object.keys(rows));
      for (const [row, summaries] of Object.entries(table.rows))
        for (const figure of figures) {
          const { mean, values, paper } = summaries[figure];
          expect(values).toEqual([mean]);
          expect(mean).toBeGreaterThanOrEqual(0);
          if (paper) expect(paper * (figure === 'seconds' ? 1 : 100)).toBeCloseTo(rows[row].paper[figure]);
        }
    },
  );
});
