/** The commands of a task. Their work is in other modules, which load only when one runs. */
import type { Task } from '@ie-prompt/core';
import { Command, InvalidArgumentError, Option } from 'commander';
import { run } from '../run.js';
import type { EvaluateFlags, PredictFlags, PreviewFlags, SchemaFlags, TrainFlags } from './flags.js';

/** A task whose code loads only when a command needs it. */
export interface LazyTask extends Pick<Task, 'name' | 'description' | 'kind'> {
  load(): Promise<Task>;
}

const integer = (least: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} up.`);
};

const reading = (command: Command) =>
  command
    .option('--from <format>', 'the format of the data, where it is not recognised from the file')
    .option('--annotator <id>', 'whose labels count in a Label Studio export');

const running = (command: Command) =>
  reading(command)
    .option('--device <name>', 'cpu (the default), cuda, webgpu or tensorflow')
    .option('--threads <n>', 'by default, all cores', integer(1));

const predicting = (command: Command) =>
  running(command)
    .argument('<dir>', 'the folder of a trained model')
    .addOption(new Option('--precision <name>', "by default, the model's own setting").choices(['fp32', 'int8']));

const configured = (command: Command) =>
  command
    .option('--backbone <name>', 'a name on the Hugging Face hub, or a folder')
    .option('--config <file>', 'settings, as a JSON object; flags override them')
    .option('--set <name=value>', 'one setting (repeatable)', (pair, all?: string[]) => [...(all ?? []), pair]);

export function taskProgram(given: Task | LazyTask): Command {
  const task = () => ('load' in given ? given.load() : Promise.resolve(given));
  const program = new Command(given.name).description(given.description);

  configured(running(program.command('train')))
    .description('tune a model, and save its best epoch')
    .argument('<train>', 'labelled data in any supported format')
    .requiredOption('--out <dir>', 'where the model and its checkpoints go')
    .option('--dev <file>', 'data that chooses the best epoch (default: a tenth of the documents)')
    .option('--tune <what>', 'full (the default), lora or prompt; each has its own default rates')
    .option('--epochs <n>', 'passes over the data', integer(1))
    .option('--max-steps <n>', 'stop after this many steps', integer(1))
    .option('--shots <k>', 'train on k examples of each type', integer(1))
    .option('--seed <n>', 'decides starting values, order and dropout', integer(0))
    .option('--checkpoint-every <seconds>', 'the time between checkpoints (default: 300)', integer(0))
    .option('--resume', 'continue from the last checkpoint in --out')
    .option('--overwrite', 'replace a model or checkpoint in --out')
    .action(async (file: string, flags: TrainFlags) => (await import('./train.js')).train(await task(), file, flags));

  predicting(program.command('predict'))
    .description('print a prediction for each example, as JSON Lines')
    .argument('[file]', 'data in any supported format, or plain text (default: stdin)', '-')
    .action(async (dir: string, file: string, flags: PredictFlags) =>
      (await import('./predict.js')).predict(await task(), dir, file, flags),
    );

  const evaluate = predicting(program.command('evaluate'))
    .description('score a model on labelled data')
    .argument('<data>', 'labelled data in any supported format')
    .option('--baseline <train>', 'also score a trivial baseline, made from this training data')
    .option('--json', 'print fractions as JSON')
    .action(async (dir: string, file: string, flags: EvaluateFlags) =>
      (await import('./evaluate.js')).evaluate(await task(), dir, file, flags),
    );
  if (given.kind === 'relations')
    evaluate.option('--conversational', 'also compute F1c, from every prefix of each dialogue');

  configured(reading(program.command('preview')))
    .description('show the exact prompts and targets, and what was cut')
    .argument('<data>', 'data in any supported format')
    .option('--model <dir>', 'show the prompts of this trained model, not those of training on the data')
    .option('--limit <n>', 'the number of examples to show (default: all)', integer(1))
    .action(async (file: string, flags: PreviewFlags) =>
      (await import('./preview.js')).preview(await task(), file, flags),
    );

  configured(reading(program.command('schema')))
    .description('draft the labels and their words, as a file for --config')
    .argument('<train>', 'labelled data in any supported format')
    .option('--dev <file>', 'measure the words on this data (default: the training data, each example left out)')
    .action(async (file: string, flags: SchemaFlags) =>
      (await import('./schema.js')).schema(await task(), file, flags),
    );

  return program;
}

/** Makes the running script a command with `train`, `predict`, `evaluate`, `preview` and `schema` for a task. */
export const runTask = (task: Task | LazyTask, argv?: string[]) => run(taskProgram(task), argv);
