/** A mistake that the user can mend. Its message says where, what and what to do, so commands print it alone. */
export class InputError extends Error {
  override name = 'InputError';
}
