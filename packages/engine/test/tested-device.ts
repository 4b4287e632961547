import type { DeviceOptions } from '../src/index.js';

/** Where the tests of parity run. A device that does not open fails them. */
export const testedDevice = (process.env.IE_PROMPT_TEST_DEVICE ?? 'cpu') as DeviceOptions['device'];
