export { kipt } from './kipt.js';
