/** From the measurements of a row to its figures, and from those to tables. */
import { scoreEvents } from '@ie-prompt/metrics';
import { cpus } from 'node:os';

const median = (times) => {
  const sorted = times.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};

const shareEqual = (ours, theirs) => ours.filter((answer, i) => answer === theirs[i]).length / ours.length;
const eventsKey = ({ events }) => String(events.map(({ start, end, type }) => [start, end, type]).sort());

/** How a peer's answers compare with ours, and with the gold events where there are any. */
function accuracy(ours, { answers }, kind) {
  if (ours.expected[kind]) return { agreement: shareEqual(ours.expected[kind], answers) };
  if (!ours.gold || !answers) return {};
  const predicted = ours.gold.map(({ id, text }, i) => ({
    id,
    text,
    // Python counts code points.
    events: answers[i].map(({ type, ...span }) => {
      const [start, end] = [span.start, span.end].map((offset) => [...text].slice(0, offset).join('').length);
      return { type, start, end, text: text.slice(start, end) };
    }),
  }));
  return {
    agreement: shareEqual(ours.predicted.map(eventsKey), predicted.map(eventsKey)),
    f1: scoreEvents(ours.gold, predicted).classification.f1,
  };
}

/** One item of the JSON output. */
export function summarise({ name, targets, peersOf }, { ours, plain, tuned, bf16 }, threads) {
  const side = (measured, kind) => ({
    peer: measured.peer,
    seconds: median(measured.times),
    times: measured.times,
    peakBytes: measured.peakBytes,
    losses: measured.losses,
    // The peers of a row with `peersOf` run another model than we do, so their answers say nothing of ours.
    ...(kind && !peersOf ? accuracy(ours, measured, kind) : {}),
  });
  const f1 = ours.gold && scoreEvents(ours.gold, ours.predicted).classification.f1;
  const sides = {
    ours: { ...side(ours), precision: ours.precision, f1 },
    plain: side(plain, 'plain'),
    tuned: side(tuned, 'tuned'),
    tunedBf16: bf16 && side(bf16),
  };
  const { seconds } = sides.ours;
  return {
    name,
    seconds,
    plainSeconds: sides.plain.seconds,
    tunedSeconds: sides.tuned.seconds,
    tunedBf16Seconds: sides.tunedBf16?.seconds,
    plainRatio: sides.plain.seconds / seconds,
    plainTarget: targets[0],
    tunedRatio: sides.tuned.seconds / seconds,
    tunedTarget: targets[1],
    work: ours.work,
    cpu: cpus()[0].model,
    threads,
    ...sides,
  };
}

function table(heads, lines) {
  const widths = heads.map((head, i) => Math.max(head.length, ...lines.map((line) => line[i].length)));
  const print = (cells) => `| ${cells.map((cell, i) => cell.padEnd(widths[i])).join(' | ')} |`;
  return [heads, widths.map((width) => '-'.repeat(width)), ...lines].map(print).join('\n');
}

const optional = (format) => (value) => (value == null ? '-' : format(value));
const time = (seconds) => (seconds < 1 ? `${(1000 * seconds).toPrecision(3)} ms` : `${seconds.toPrecision(3)} s`);
const times = (ratio) => `${ratio.toFixed(2)}x`;
const against = (ratio, target) => `${times(ratio)} (${target}x${ratio < target ? ', missed' : ''})`;
const gib = optional((bytes) => (bytes / 2 ** 30).toFixed(1));
const percent = optional((share) => (100 * share).toFixed(1));

/** Markdown tables of speed, and of memory and accuracy. */
export function describe(results) {
  const speed = results.map((row) => [
    row.name,
    row.work,
    ...[row.seconds, row.plainSeconds, row.tunedSeconds].map(time),
    against(row.plainRatio, row.plainTarget),
    against(row.tunedRatio, row.tunedTarget),
    optional((seconds) => times(seconds / row.seconds))(row.tunedBf16Seconds),
  ]);
  const rest = results.map(({ name, ours, plain, tuned }) => {
    const all = (key, format, sides = [ours, plain, tuned]) =>
      sides.some((side) => side[key] !== undefined) ? sides.map((side) => format(side[key])).join(' / ') : '-';
    const agreement = all('agreement', percent, [plain, tuned]);
    return [name, tuned.peer, all('peakBytes', gib), all('f1', percent), agreement];
  });
  return [
    `${results[0].cpu}, threads: ${results[0].threads}. Times are medians, and targets are in brackets.`,
    table(['Row', 'Work', 'Ours', 'Plain', 'Tuned', 'Against plain', 'Against tuned', 'Against bf16'], speed),
    'Ours / plain / tuned. Agreement is the share of answers that are equal to ours, for plain / tuned.',
    table(['Row', 'Tuned peer', 'Peak GiB', 'F1', 'Agreement %'], rest),
  ].join('\n\n');
}
