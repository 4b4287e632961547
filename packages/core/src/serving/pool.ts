/** One line of waiting examples, from which each idle replica takes its next batch. So concurrent calls share batches. */
import type { Example } from '@ie-prompt/data';
import type { Question, Replica } from './replica.js';
import { shareOut, workOf } from './work.js';

/** The most work in a batch. More would hardly be faster, and would keep its first example waiting. */
export const BATCH_WORK = 50_000;

interface Waiting extends Question {
  size: number;
  signal?: AbortSignal;
  /** It was in a process that ended, perhaps because of it. So it gets one more try, alone. */
  suspect?: boolean;
  resolve(result: Example): void;
  reject(error: unknown): void;
}

export class Pool {
  #line: Waiting[] = [];
  #idle: Replica[];
  #planned = false;
  #closed?: Promise<void>;
  #onDrained = () => {};

  /** `restart` gives a replica in place of one that has ended. */
  constructor(
    replicas: Replica[],
    private readonly restart: () => Promise<Replica>,
    readonly size = replicas.length,
  ) {
    this.#idle = replicas;
  }

  answer(example: Example, index: number, signal?: AbortSignal): Promise<Example> {
    if (this.#closed) return Promise.reject(new Error('The model has been closed.'));
    this.#plan();
    return new Promise((resolve, reject) => {
      this.#line.push({ example, index, size: workOf(example), signal, resolve, reject });
    });
  }

  /** Lets all that was asked finish. */
  close(): Promise<void> {
    this.#plan();
    return (this.#closed ??= new Promise<void>((resolve) => (this.#onDrained = resolve)).then(async () => {
      await Promise.all(this.#idle.map((replica) => replica.close()));
    }));
  }

  /** Whatever else is asked in this turn of the event loop gets into the same batches. */
  #plan() {
    if (this.#planned) return;
    this.#planned = true;
    setImmediate(() => {
      this.#planned = false;
      while (this.#line.length > 0 && this.#idle.length > 0) this.#dispatch();
      if (this.#idle.length === this.size) this.#onDrained();
    });
  }

  #dispatch() {
    const budget = this.#idle.length * BATCH_WORK;
    let [count, taken] = [1, this.#line[0].size];
    if (!this.#line[0].suspect)
      for (; count < this.#line.length && taken + this.#line[count].size <= budget; count++)
        taken += this.#line[count].size;
    const wanted = this.#line.splice(0, count).filter((item) => {
      if (item.signal?.aborted) item.reject(item.signal.reason);
      return !item.signal?.aborted;
    });
    for (const batch of shareOut(wanted, this.#idle.length))
      if (batch.length > 0) void this.#run(this.#idle.pop()!, batch);
  }

  async #run(replica: Replica, batch: Waiting[]) {
    let started = false;
    try {
      if (!replica.alive) replica = await this.restart();
      started = true;
      const outcomes = await replica.answer(batch.map(({ example, index }) => ({ example, index })));
      outcomes.forEach((outcome, i) =>
        'error' in outcome ? batch[i].reject(outcome.error) : batch[i].resolve(outcome.result),
      );
    } catch (error) {
      for (const item of batch.toReversed())
        if (started && !item.suspect) this.#line.unshift({ ...item, suspect: true });
        else item.reject(error);
    }
    this.#idle.push(replica);
    this.#plan();
  }
}
