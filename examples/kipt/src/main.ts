import { runTask } from '@ie-prompt/cli';
import { about } from './about.js';

// The model loads only when a command runs, so that --help is instant.
await runTask({ ...about, kind: 'events', load: async () => (await import('./kipt.js')).kipt });
