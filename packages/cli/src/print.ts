import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';

/** Writes some of the result, and says whether the reader is ready for more. All of stdout goes through here. */
export function write(text: string): boolean {
  const { fd } = process.stdout;
  if ((process.stdout as unknown) instanceof Socket) return process.stdout.write(text);
  try {
    // Where stdout is a file, its stream takes a write that the disk has cut short for a whole one.
    writeFileSync(fd, text);
    return true;
  } catch (error) {
    throw Object.assign(error as Error, { path: 'The output' });
  }
}

/** Writes a line of the result, and waits where the reader is slower. */
export async function print(line: string): Promise<void> {
  if (!write(`${line}\n`)) await once(process.stdout, 'drain');
}

/** Writes a line that is not part of the result. */
export const note = (line: string) => void process.stderr.write(`${line}\n`);

/** A user's text for a terminal: control characters are shown, not obeyed. */
export const visible = (text: string) =>
  text.replace(/\p{Cc}/gu, (character) =>
    JSON.stringify(character)
      .slice(1, -1)
      .replace(/\p{Cc}/u, '?'),
  );
