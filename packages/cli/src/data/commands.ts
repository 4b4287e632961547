import { Option, type Command } from 'commander';
import type { CheckOptions, ConvertOptions, DownloadOptions } from './actions.js';

// The readers load only when a command runs, so that --help is instant.
const actions = () => import('./actions.js');

const repeated = (value: string, all: string[] = []) => [...all, value];

function withReadOptions(command: Command): Command {
  return command
    .option('--from <format>', 'the format, where it is not recognised from the file')
    .addOption(
      new Option('--kind <kind>', 'what to read from a format that holds both').choices(['events', 'relations']),
    )
    .option(
      '--annotator <id>',
      "whose labels count: an id in Label Studio, or the name of a folder's file or subfolder",
    )
    .option('--control <name>', 'the Label Studio control that gives the event types (repeatable)', repeated)
    .option('--unlabelled', 'accept input without labels, plain text included');
}

/** Adds `convert`, `check` and `download`. */
export function addDataCommands(program: Command): void {
  withReadOptions(program.command('convert'))
    .description('print data of any supported format as native JSON Lines')
    .argument('<file>', 'a file, a folder, or - for stdin')
    .option('--documents <list>', 'keep only the documents that this split list names')
    .option('--skip-type <type>', 'leave out labels of this type (repeatable)', repeated)
    .action(async (file: string, options: ConvertOptions) => (await actions()).convert(file, options));

  withReadOptions(program.command('check'))
    .description('show counts, bad spans, duplicates and the overlap between files')
    .argument('<files...>', 'files or folders, the training data first')
    .option('--json', 'print the report as JSON')
    .action(async (files: string[], options: CheckOptions) => (await actions()).check(files, options));

  program
    .command('download')
    .description("fetch a public data set from its owner's repository")
    .argument('<name>', 'dialogre, geneva, phee or litbank')
    .option('--out <folder>', 'where to put it (default: data/NAME)')
    .option('--mirror <url>', 'a server to use in place of raw.githubusercontent.com')
    .action(async (name: string, options: DownloadOptions) => (await actions()).download(name, options));
}
