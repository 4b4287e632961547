import type { Decoding } from '@ie-prompt/backbones';
import type { Parse } from './grammar.js';

export interface Output {
  tokens: number[];
  /** Of each token, among those that were allowed in its place. */
  probabilities: number[];
  /** False where `maxTokens` cut the output short. */
  complete: boolean;
}

/** The index of the best score, and its probability. */
function choose(scores: Float32Array | number[]): [number, number] {
  let [best, total] = [0, 0];
  for (let i = 1; i < scores.length; i++) if (scores[i] > scores[best]) best = i;
  for (const score of scores) total += Math.exp(score - scores[best]);
  return [best, 1 / total];
}

/**
 * Writes the likeliest token at each step. Under a grammar only the allowed tokens are scored, and those that leave no
 * choice are written without asking the model, which then reads them all in one step.
 */
export async function greedy(
  decoding: Decoding,
  parses: (Parse<unknown> | undefined)[],
  { start, end, maxTokens }: { start: number; end: number; maxTokens: number },
): Promise<Output[]> {
  const outputs = parses.map((): Output => ({ tokens: [], probabilities: [], complete: false }));
  const unread = new Map(parses.map((_, row) => [row, [start]]));
  const allowed: (number[] | undefined)[] = [];

  const write = (row: number, token: number, probability: number) => {
    outputs[row].tokens.push(token);
    outputs[row].probabilities.push(probability);
    unread.get(row)!.push(token);
    parses[row]?.push(token);
  };
  const advance = (row: number) => {
    const output = outputs[row];
    while ((allowed[row] = parses[row]?.allowed)?.length === 1) write(row, allowed[row]![0], 1);
    output.complete = allowed[row] ? allowed[row].length === 0 : output.tokens.at(-1) === end;
    if (output.complete || output.tokens.length >= maxTokens) unread.delete(row);
  };

  for (const row of parses.keys()) advance(row);
  while (unread.size > 0) {
    const candidates = parses[0] && [...new Set([...unread.keys()].flatMap((row) => allowed[row]!))];
    const column = new Map(candidates?.map((token, i) => [token, i]));
    for (const [row, scores] of await decoding.step(unread, candidates)) {
      const [best, probability] = choose(allowed[row]?.map((token) => scores[column.get(token)!]) ?? scores);
      unread.set(row, []);
      write(row, allowed[row]?.[best] ?? best, probability);
      advance(row);
    }
  }
  return outputs;
}
