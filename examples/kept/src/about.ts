export const about = {
  name: 'kept',
  description: 'Relation extraction from dialogue with knowledge-enhanced prompts, on RoBERTa.',
};
