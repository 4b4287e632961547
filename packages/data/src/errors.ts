/** A mistake that the user can mend. Its message says where, what and what to do, so commands print it alone. */
export class InputError extends Error {
  override name = 'InputError';
}

/** Throws an `InputError` about a place in a file, such as `train.jsonl:41`. */
export function fail(where: string, message: string): never {
  throw new InputError(`${where}: ${message}`);
}

/** A user's text as a message shows it: in quotes, on one line, and short. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
