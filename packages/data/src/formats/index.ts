import { dialogre } from './dialogre.js';
import { dygie } from './dygie.js';
import { eeqa } from './eeqa.js';
import type { CorpusFormat, FileFormat } from './format.js';
import { native } from './native.js';
import { oneie } from './oneie.js';
import { phee } from './phee.js';

/** Every format under its name. The first that recognises a file reads it, so the least demanding come last. */
export const formats = {
  dialogre,
  oneie,
  textee: oneie,
  geneva: oneie,
  dygie,
  phee,
  eeqa,
  native,
} satisfies Record<string, FileFormat | CorpusFormat>;

export type Format = keyof typeof formats;
