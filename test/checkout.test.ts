import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../packages/backbones/test/scratch.js';
import { bundleOf, sampleOf } from './programs.js';
import { repository } from './workspaces.js';

test('a checkout with Windows line endings leaves bundles, samples and scripts as they are', () => {
  const folder = scratchFolder();
  const files = [join(bundleOf('kept'), 'config.json'), sampleOf('kept'), join(repository, '.ci/run')];
  const names = files.map((file) => relative(repository, file));
  for (const name of [...names, '.gitattributes']) cpSync(join(repository, name), join(folder, name));
  for (const words of ['init', 'add .', 'checkout-index --all --prefix=copy/'])
    execFileSync('git', ['-c', 'core.autocrlf=true', ...words.split(' ')], { cwd: folder, stdio: 'ignore' });
  const read = (root: string) => names.map((name) => readFileSync(join(root, name), 'utf8'));
  expect(read(join(folder, 'copy'))).toEqual(read(repository));
});
