export { type Layer, type LayerContext, linear, nested, type Recipe } from './layer.js';
export { mlp, type MlpOptions } from './mlp.js';
export { reviveRecipe } from './recipes.js';
export { embeddingUnit, softVectors, type Span, toEmbeddings } from './soft-prompt.js';
export { type LabelWords, type Verbalizer, verbalizer } from './verbalizer.js';
