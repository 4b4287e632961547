/** Consecutive items, in batches whose sizes add up to at most `budget`. An item that is larger stands alone. */
export function withinBudget<Item>(items: readonly Item[], budget: number, sizeOf: (item: Item) => number): Item[][] {
  const batches: Item[][] = [];
  let used = Infinity;
  for (const item of items) {
    if ((used += sizeOf(item)) > budget) {
      batches.push([]);
      used = sizeOf(item);
    }
    batches.at(-1)!.push(item);
  }
  return batches;
}

/** Inputs that are tokenized at a time, so that memory does not grow with their number. */
export const inChunks = <Item>(items: readonly Item[]) => withinBudget(items, 512, () => 1);
