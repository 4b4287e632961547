export { collect } from './collect.js';
export { InputError } from './errors.js';
export * from './examples.js';
export type { Format } from './formats/index.js';
export { labelsOf, typesOf } from './labels.js';
export { limits } from './limits.js';
export { parseExample, readEvents, readExamples, readRelations, type ReadOptions } from './read.js';
export { sampleShots } from './shots.js';
export { splitByDocument } from './split.js';
