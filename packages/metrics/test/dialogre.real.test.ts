import { join } from 'node:path';
import { describe, test } from 'vitest';
import { testOfficialCases } from './official-cases.js';

const data = process.env.IE_PROMPT_DATA;

describe.for(['en-dev20.json', 'cn-dev20.json'])("scores equal the official scorer's on %s", (name) => {
  if (data) testOfficialCases(join(data, 'scorer-cases', name));
  else test.skip('skipped: IE_PROMPT_DATA is not set');
});
