export const about = { name: 'kipt', description: 'Event detection with knowledge-injected prompts, on T5.' };
