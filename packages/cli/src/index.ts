export { type LazyTask, runTask } from './task/commands.js';
