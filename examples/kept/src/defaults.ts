/** Those of section 4.1.3, for KEPT and for its baseline. */
export const defaults = {
  backbone: 'FacebookAI/roberta-base',
  epochs: 30,
  batchSize: 8,
  rate: 2e-5,
  weightDecay: 0.01,
  // Prompts are kept in units of an embedding's size, about 0.1 in RoBERTa, so this is the paper's one rate.
  promptRate: 2e-4,
  promptWeightDecay: 0.01,
};
