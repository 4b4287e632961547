export { fill, type FillOptions } from './fill.js';
export { openPromptTemplate } from './openprompt.js';
export { show } from './show.js';
export type { Filled, Slot } from './slots.js';
export * from './template.js';
