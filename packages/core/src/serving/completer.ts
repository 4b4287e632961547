/**
 * Completes long raw inputs in processes that hold no model. Finding the names of a long transcript takes seconds and
 * cannot pause, so a replica that did it would keep every other caller waiting.
 */
import { type Example, isEventExample, textOf } from '@ie-prompt/data';
import { openChannel, type TaskAddress } from './channel.js';

/** A replica completes a shorter input within one turn. In characters. */
const LONG = 3000;
/** Inputs within this factor of each other's length share a process. So none waits for one that is far longer. */
const LANE_WIDTH = 8;

interface Lane {
  channel?: ReturnType<typeof openChannel>;
  last: Promise<unknown>;
}

export class Completer {
  readonly #lanes = new Map<number, Lane>();

  constructor(private readonly task: TaskAddress) {}

  /** Gives nothing for an example that is better left to a replica. */
  complete(example: Example, signal: AbortSignal): Promise<Example> | undefined {
    const length = !isEventExample(example) && example.raw ? textOf(example).length : 0;
    if (length < LONG) return undefined;
    const rank = Math.floor(Math.log(length / LONG) / Math.log(LANE_WIDTH));
    const lane = this.#lanes.get(rank) ?? this.#lanes.set(rank, { last: Promise.resolve() }).get(rank)!;
    const completed = lane.last.then(() => this.#ask(lane, example, signal));
    lane.last = completed.catch(() => {}).then(() => {});
    return completed;
  }

  /** Lets all that was asked finish. */
  async close(): Promise<void> {
    for (const lane of this.#lanes.values()) await lane.last.then(() => lane.channel?.close());
  }

  async #ask(lane: Lane, example: Example, signal: AbortSignal): Promise<Example> {
    signal.throwIfAborted();
    const channel = lane.channel?.alive ? lane.channel : (lane.channel = openChannel());
    const kill = () => channel.kill();
    signal.addEventListener('abort', kill);
    try {
      return (await channel.ask<{ completed: Example }>({ complete: example, task: this.task })).completed;
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      signal.removeEventListener('abort', kill);
    }
  }
}
