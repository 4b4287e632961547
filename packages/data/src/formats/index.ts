import { ace } from './ace.js';
import { brat } from './brat.js';
import { conll } from './conll/index.js';
import { dialogre } from './dialogre.js';
import { doccano } from './doccano.js';
import { dygie } from './dygie.js';
import { eeqa } from './eeqa.js';
import { ere } from './ere.js';
import type { CorpusFormat, FileFormat } from './format.js';
import { labelStudio } from './label-studio/index.js';
import { maven } from './maven.js';
import { native } from './native.js';
import { oneie } from './oneie.js';
import { phee } from './phee.js';
import { plain, plainLines } from './plain.js';
import { table } from './table.js';
import { tacred } from './tacred.js';

/** Every format under its name. The first that recognises a file reads it, so the least demanding come last. */
export const formats = {
  ace,
  ere,
  brat,
  dialogre,
  tacred,
  oneie,
  textee: oneie,
  geneva: oneie,
  dygie,
  maven,
  phee,
  eeqa,
  'label-studio': labelStudio,
  doccano,
  native,
  conll,
  csv: table,
  tsv: table,
  lines: plainLines,
  text: plain,
} satisfies Record<string, FileFormat | CorpusFormat>;

export type Format = keyof typeof formats;
