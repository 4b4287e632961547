import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { scratchFolder } from '../../backbones/test/scratch.js';
import { usableCores } from '../src/devices/cores.js';

vi.mock('node:os', async (original) => ({ ...(await original()), availableParallelism: () => 64 }));

const VERSION_1 = '5:cpuset:/docker/a\n4:cpu,cpuacct:/docker/a\n0::/docker/a';
const version1 = (quota) => ({ 'cpu,cpuacct/cpu.cfs_quota_us': quota, 'cpu,cpuacct/cpu.cfs_period_us': 100_000 });

test.each([
  ['a container under version 2', 2, '0::/', { 'cpu.max': '200000 100000' }],
  ['a container under version 1', 2, VERSION_1, version1(200_000)],
  ['a group in a narrower one', 3, '0::/a/b', { 'a/cpu.max': '150000 50000', 'a/b/cpu.max': '800000 100000' }],
  ['half a core', 1, '0::/', { 'cpu.max': '50000 100000' }],
  ['more than the host has', 64, '0::/', { 'cpu.max': '9900000 100000' }],
  ['no limit under version 2', 64, '0::/', { 'cpu.max': 'max 100000' }],
  ['no limit under version 1', 64, VERSION_1, version1(-1)],
  ['no control groups', 64, '', {}],
])('%s may use %i of 64 cores', (_, cores, groups, settings) => {
  const root = scratchFolder();
  const files = Object.entries(settings).map(([name, text]) => [`sys/fs/cgroup/${name}`, text]);
  for (const [name, text] of [...files, ['proc/self/cgroup', groups]]) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), `${text}\n`);
  }
  expect(usableCores(root)).toBe(cores);
});
