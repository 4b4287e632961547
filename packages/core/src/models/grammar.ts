/** One way in which an output may go on. A grammar is the list of ways in which it may start. */
export interface Branch<Value> {
  /** At least one. */
  tokens: readonly number[];
  /** What the output means once these tokens are written. The last such value is the result. */
  value?: Value;
  /** The ways to go on, given how many tokens are written by then. Without it, the output ends here. */
  next?: (written: number) => Branch<Value>[];
}

/** An output in the making. It follows every branch that fits, so a grammar may be ambiguous part of the way. */
export class Parse<Value> {
  value?: Value;
  #written = 0;
  #live: { branch: Branch<Value>; at: number }[];

  constructor(grammar: Branch<Value>[]) {
    this.#live = grammar.map((branch) => ({ branch, at: 0 }));
  }

  /** The tokens that may come next. There are none when the output has ended. */
  get allowed(): number[] {
    return [...new Set(this.#live.map(({ branch, at }) => branch.tokens[at]))];
  }

  push(token: number): void {
    this.#written++;
    const fitting = this.#live.filter(({ branch, at }) => branch.tokens[at] === token);
    const complete = fitting.find(({ branch, at }) => at + 1 === branch.tokens.length && branch.value !== undefined);
    if (complete) this.value = complete.branch.value;
    this.#live = fitting.flatMap(({ branch, at }) => {
      if (at + 1 < branch.tokens.length) return { branch, at: at + 1 };
      return (branch.next?.(this.#written) ?? []).map((branch) => ({ branch, at: 0 }));
    });
  }
}
