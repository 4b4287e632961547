// Trains both reference models on their samples, scores them beside a baseline, and shows a few predictions.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const SHOWN = 4;
const scored = ({ type, score }) => `${type} (${score.toFixed(2)})`;

const describe = {
  kipt: ({ text, events }) => [text, ...events.map((event) => `  "${event.text}" triggers ${scored(event)}`)],
  kept: ({ turns, pairs }) => [
    ...turns.map(({ speaker, text }) => `${speaker}: ${text}`),
    ...pairs.map(({ head, tail, relations }) => `  ${head} → ${tail}: ${relations.map(scored).join(', ') || 'none'}`),
  ],
};

for (const name of ['kipt', 'kept']) {
  const [train, dev, test] = ['train', 'dev', 'test'].map((split) => `examples/${name}/data/${split}.jsonl`);
  const out = `runs/${name}`;
  const run = (args, options = { stdio: 'inherit' }) => {
    console.log(`\n$ npx ${name} ${args.join(' ')}`);
    return execFileSync(process.execPath, [`examples/${name}/bin/${name}.js`, ...args], options);
  };
  run(['train', train, '--dev', dev, '--config', `examples/${name}/data/settings.json`, '--out', out, '--overwrite']);
  run(['evaluate', out, test, '--baseline', train]);
  const input = readFileSync(test, 'utf8').split('\n').slice(0, SHOWN).join('\n');
  for (const line of run(['predict', out], { input, encoding: 'utf8' }).trim().split('\n'))
    console.log(`${describe[name](JSON.parse(line)).join('\n')}\n`);
}
