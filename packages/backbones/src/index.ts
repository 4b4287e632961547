export { Backbone } from './backbone.js';
export { type Checkpoint, type CheckpointOptions, openCheckpoint } from './checkpoint.js';
export { Encoder, type EncoderLayout, type EncoderSequence } from './encoder.js';
export { type BackboneOptions, loadBackbone } from './load.js';
export { readSafetensors, type Weights, writeSafetensors } from './safetensors.js';
export { type Decoding, T5Decoder } from './t5-decoder.js';
export { type SourceLayout, T5, type TargetLayout } from './t5.js';
export type { Encoded, Tokenizer } from './tokenizer.js';
export { setWeights, weightsOf } from './weights.js';
