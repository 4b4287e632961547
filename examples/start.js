// Trains both reference models on their samples, scores them beside a baseline, and shows their answers on raw text.
import { execFileSync } from 'node:child_process';

const scored = ({ type, score }) => `${type} (${score.toFixed(2)})`;

/** None of these is in the samples. */
const texts = {
  kipt: [
    'Police arrested two men after rebels shelled the harbour.',
    'The library has a new reading room.',
    'The finance minister resigned on Friday, and thousands protested in the capital.',
  ],
  kept: ['Nadia: My husband, Piet, is picking me up.', 'Oscar: I live in Lisbon now, with my dog Biscuit.'],
};

const describe = {
  kipt: ({ events }) => events.map((event) => `"${event.text}" triggers ${scored(event)}`),
  kept: ({ pairs }) =>
    pairs.flatMap(({ head, tail, relations }) => relations.map((one) => `${head} → ${tail}: ${scored(one)}`)),
};

function run(name, args, options = { stdio: 'inherit' }) {
  console.log(`\n$ npx ${name} ${args.join(' ')}`);
  return execFileSync(process.execPath, [`examples/${name}/bin/${name}.js`, ...args], options);
}

for (const name of Object.keys(texts)) {
  const [train, dev, test] = ['train', 'dev', 'test'].map((split) => `examples/${name}/data/${split}.jsonl`);
  const [out, config] = [`runs/${name}`, `examples/${name}/data/settings.json`];
  run(name, ['train', train, '--dev', dev, '--config', config, '--out', out, '--overwrite']);
  run(name, ['evaluate', out, test, '--baseline', train]);
}

for (const [name, lines] of Object.entries(texts)) {
  const input = lines.join('\n');
  const result = JSON.parse(run(name, ['predict', `runs/${name}`], { input, encoding: 'utf8' }));
  console.log([input, '', ...describe[name](result).map((line) => `  ${line}`)].join('\n'));
}
