import { expect, test } from 'vitest';
import { untrained } from '../../../packages/core/test/tiny.js';
import { examplesOf } from '../../../test/programs.js';
import { kept } from '../src/index.js';

const examples = examplesOf('kept');

test.each([
  [{ shared: true }, 'fp32'],
  [{ shared: true }, 'int8'],
  [{ trainableVerbalizer: false }, 'int8'],
])(
  'with %j in %s, scores do not depend on the batch to the last bit, even beside the same dialogue',
  async (settings, precision) => {
    const pipeline = await untrained(kept, examples, { ...settings, precision });
    const alone = [];
    for (const example of examples) alone.push(...(await pipeline.predict([example])));
    expect(await pipeline.predict([...examples, ...examples])).toEqual([...alone, ...alone]);
  },
);
