import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readSafetensors, writeSafetensors } from '../src/safetensors.js';
import { fixture, scratchFolder } from './scratch.js';

export function copyOfT5(): string {
  const folder = scratchFolder();
  cpSync(fixture('t5'), folder, { recursive: true });
  return folder;
}

export function writeIndex(folder: string, weightMap: Record<string, string>): void {
  writeFileSync(join(folder, 'model.safetensors.index.json'), JSON.stringify({ weight_map: weightMap }));
}

/** The tiny T5 with its weights in part-0.safetensors and part-1.safetensors. */
export async function shardedT5(): Promise<string> {
  const folder = copyOfT5();
  const weights = [...(await readSafetensors(join(folder, 'model.safetensors')))];
  const shardOf = (i: number) => `part-${i % 2}.safetensors`;
  for (const shard of [0, 1]) {
    await writeSafetensors(join(folder, shardOf(shard)), new Map(weights.filter((_, i) => i % 2 === shard)));
  }
  writeIndex(folder, Object.fromEntries(weights.map(([name], i) => [name, shardOf(i)])));
  rmSync(join(folder, 'model.safetensors'));
  return folder;
}
