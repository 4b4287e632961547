import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';

/** Runs a command to its end. `seconds` pass between its start and its first output. */
export async function run([command, ...args], { env, input = '' } = {}) {
  const start = performance.now();
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['pipe', 'pipe', 'inherit'] });
  child.stdin.end(input);
  const first = once(child.stdout, 'data').then(() => performance.now());
  const [output, [code, signal]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  if (code !== 0) throw new Error(`"${[command, ...args].join(' ')}" ended with ${signal ?? `the code ${code}`}.`);
  return { output, seconds: output ? ((await first) - start) / 1000 : undefined };
}

/** A figure of a process's memory in bytes, such as VmRSS, or VmHWM for its peak. Only Linux tells. */
export const memoryOf = (pid, name) =>
  1024 * new RegExp(`${name}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1];

/** The sum of that figure over a process's children, or NaN. */
export function memoryOfChildren(pid, name) {
  const list = `/proc/${pid}/task/${pid}/children`;
  if (!existsSync(list)) return NaN;
  return (readFileSync(list, 'utf8').match(/\d+/g) ?? []).reduce((sum, child) => sum + memoryOf(child, name), 0);
}
