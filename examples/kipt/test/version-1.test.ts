import { test } from 'vitest';
import { expectStoredPredictions } from '../../../packages/core/test/stored.js';
import { kipt } from '../src/index.js';

test('a bundle of format version 1 gives the predictions that it gave when it was saved', () =>
  expectStoredPredictions(kipt, new URL('fixtures/version-1/', import.meta.url)));
