export { conversationPrefixes, scoreConversational, type PrefixPrediction } from './conversational.js';
export { scoreEvents, type EventScores } from './events.js';
export { estimateScores, type Estimate, type Estimates } from './intervals.js';
export { eventMistakes, relationMistakes, type Mistake } from './mistakes.js';
export { scoreProposed } from './proposed.js';
export { scoreRelations, type RelationScores } from './relations.js';
export type { Score } from './score.js';
export { chooseLabels, tuneFallback, type Thresholds } from './thresholds.js';
