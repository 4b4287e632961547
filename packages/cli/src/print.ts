import { once } from 'node:events';

/** Writes a line of the result, and waits where the reader is slower. */
export async function print(line: string): Promise<void> {
  if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain');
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
