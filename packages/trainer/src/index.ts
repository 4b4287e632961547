export { adamW, type AdamWOptions, type GroupOptions, type Optimizer, type Stepper } from './adamw.js';
export { backward, type Backward } from './backward.js';
export { checkCheckpointFolder, type EpochRecord, hasCheckpoint, removeCheckpoint, runIn } from './checkpoint.js';
export { exclusively } from './lock.js';
export { checkLog, isOwnLog } from './log.js';
export {
  isManifest,
  manifestBytes,
  readManifest,
  type Seal,
  seal,
  sealedBy,
  sealSchema,
  verify,
  writeManifest,
} from './manifest.js';
export { inTheWay, startOf } from './own-files.js';
export { blame, nameOf } from './preflight.js';
export { FROZEN_RATES } from './rates.js';
export { type LoopOptions, type StepRecord, train, type TrainOptions, type TrainResult } from './train.js';
export type { Trainable } from './trainable.js';
