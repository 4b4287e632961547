import { kept } from '@ie-prompt/kept';
import { kipt } from '@ie-prompt/kipt';
import { expect, onTestFinished, test, vi } from 'vitest';
import { examplesOf } from '../../../test/programs.js';
import { scratchFolder } from '../../backbones/test/scratch.js';
import { loadOnnxRuntime } from '../../engine/src/devices/open.js';
import { openModel } from '../src/index.js';
import { quiet, untrained } from './tiny.js';

test.each([kipt, kept])('a $name model that cannot run does not open', async (task) => {
  const folder = scratchFolder();
  await (await untrained(task, examplesOf(task.name).slice(0, 8))).save(folder);
  const create = vi.spyOn(loadOnnxRuntime('cpu').InferenceSession, 'create').mockRejectedValue(new Error('bad_alloc'));
  onTestFinished(() => create.mockRestore());
  await expect(openModel(task, folder, { ...quiet, processes: 0 })).rejects.toThrow('bad_alloc');
});
