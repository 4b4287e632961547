import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = (path) => fileURLToPath(new URL(path, import.meta.url));
const tests = (suffix) => ['{packages,examples}/*/test', 'test'].map((folder) => `${folder}/**/*.${suffix}`);
const real = tests('real.test.ts');

export default defineConfig({
  resolve: {
    alias: [
      { find: /^@ie-prompt\/(kipt|kept)$/, replacement: source('examples/$1/src/index.ts') },
      { find: /^@ie-prompt\/(\w+)$/, replacement: source('packages/$1/src/index.ts') },
      { find: /^@ie-prompt\/(\w+)\/([\w-]+)$/, replacement: source('packages/$1/src/$2.ts') },
    ],
  },
  test: {
    // ONNX Runtime 1.17 loads in one thread of a process only.
    pool: 'forks',
    // Most tests use one thread, and those on real weights take up to 7 GiB each.
    maxWorkers: 2,
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: tests('test.ts'),
          exclude: real,
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        extends: true,
        test: { name: 'real', include: real, testTimeout: 600_000, hookTimeout: 600_000 },
      },
    ],
  },
});
