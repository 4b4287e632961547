export * from './errors.js';
export * from './examples.js';
