export { deriveDictionary, type DeriveOptions } from './derive.js';
export { checkDictionary, type ConceptDictionary, type CountedWord } from './dictionary.js';
export { draftConcepts } from './draft.js';
export { createExtractor, type Extractor, type ExtractorOptions, type Hint } from './extractor.js';
export { measureKnowledge, type KnowledgeQuality, type KnowledgeReport } from './measure.js';
export { namesIn } from './names.js';
export { referentsIn } from './referents.js';
export { relatedWords } from './related-words.js';
export { aceConcepts, tacConcepts } from './shipped-concepts.js';
