import { spawn } from 'node:child_process';
import { once } from 'node:events';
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
