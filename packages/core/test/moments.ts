import { cpSync, existsSync } from 'node:fs';
import * as files from 'node:fs/promises';
import { join } from 'node:path';
import { vi } from 'vitest';
import { scratchFolder } from '../../backbones/test/scratch.js';

/**
 * Copies of a folder from before each rename and removal in `work`: what a kill at that moment would leave.
 * The test file must mock `node:fs/promises` with spies.
 */
export async function momentsOf(folder: string, work: () => Promise<unknown>): Promise<string[]> {
  const [root, copies] = [scratchFolder(), []];
  const real = await vi.importActual<typeof files>('node:fs/promises');
  for (const call of ['rename', 'rm']) {
    vi.mocked(files[call]).mockImplementation((path, ...rest) => {
      if (existsSync(path))
        cpSync(folder, (copies[copies.length] = join(root, String(copies.length))), { recursive: true });
      return real[call](path, ...rest);
    });
  }
  try {
    await work();
  } finally {
    for (const call of ['rename', 'rm']) vi.mocked(files[call]).mockImplementation(real[call]);
  }
  return copies;
}
