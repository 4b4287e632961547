/** How often each term occurred, and how often it was a trigger of each type. Terms go by their keys. */
export class Counts {
  readonly occurrences = new Map<string, number>();
  readonly triggers = new Map<string, Map<string, number>>();

  addOccurrence(key: string): void {
    this.occurrences.set(key, this.occurrencesOf(key) + 1);
  }

  addTriggers(key: string, type: string, count = 1): void {
    const types = this.triggers.get(key) ?? new Map<string, number>();
    this.triggers.set(key, types.set(type, this.triggersOf(key, type) + count));
  }

  occurrencesOf(key: string): number {
    return this.occurrences.get(key) ?? 0;
  }

  triggersOf(key: string, type: string): number {
    return this.triggers.get(key)?.get(type) ?? 0;
  }
}
