/** Node 20 counts the host's cores, even in a container that may use only a share of their time. */
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { posix } from 'node:path';

/** Nothing, on a system without control groups, and in a group without this setting. */
function wordsIn(path: string): string[] {
  try {
    return readFileSync(path, 'utf8').trim().split(/\s+/);
  } catch {
    return [];
  }
}

/** In cores. Version 2 says "max" for no limit, and version 1 says -1. */
function quotaOf(group: string): number {
  const files = ['cpu.max', 'cpu.cfs_quota_us', 'cpu.cfs_period_us'];
  const [quota, period] = files.flatMap((name) => wordsIn(posix.join(group, name))).map(Number);
  return quota > 0 && period > 0 ? quota / period : Infinity;
}

/** The cores that this process can keep busy. `root` stands for the root of the file system. */
export function usableCores(root = '/'): number {
  let quota = Infinity;
  for (const line of wordsIn(posix.join(root, 'proc/self/cgroup'))) {
    const [, controllers, path] = /^\d+:(|(?:[^:]*,)?cpu(?:,[^:]*)?):(\/.*)$/.exec(line) ?? [];
    if (path === undefined) continue;
    // The groups above limit this one too, and a container sees its own group as the topmost.
    const names = path.split('/');
    for (let depth = 1; depth <= names.length; depth++)
      quota = Math.min(quota, quotaOf(posix.join(root, 'sys/fs/cgroup', controllers, ...names.slice(0, depth))));
  }
  return Math.max(1, Math.min(availableParallelism(), Math.floor(quota)));
}
