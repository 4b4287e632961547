import { note } from './print.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** The first signal asks `work` to stop. A second one finds no listener, and ends the process at once. */
export async function untilSignal(stopping: string, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const stopper = new AbortController();
  const release = () => SIGNALS.forEach((name) => process.off(name, stop));
  const stop = (name: NodeJS.Signals) => {
    release();
    stopper.abort(name);
    note(`\n${stopping}`);
  };
  for (const name of SIGNALS) process.on(name, stop);
  await work(stopper.signal).finally(release);
}

/** For work that can be resumed. If it throws the signal's reason, the command ends as that signal would end it. */
export function interruptibly(remedy: string, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  return untilSignal('Stopping after this step.', (signal) =>
    work(signal).catch((error: unknown) => {
      if (!signal.aborted || error !== signal.reason) throw error;
      note(`Stopped. ${remedy}`);
      process.exitCode = error === 'SIGINT' ? 130 : 143;
    }),
  );
}
