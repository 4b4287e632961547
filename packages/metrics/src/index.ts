export { conversationPrefixes, scoreConversational, type PrefixPrediction } from './conversational.js';
export { scoreEvents, type EventScores } from './events.js';
export { scoreRelations, type RelationScores } from './relations.js';
export type { Score } from './score.js';
export { chooseLabels, tuneFallback, type Thresholds } from './thresholds.js';
