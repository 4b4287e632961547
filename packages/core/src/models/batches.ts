/**
 * Consecutive items, in batches whose sizes add up to at most `budget`. An item that is larger stands alone. `sizeOf` is
 * also given the first item of the batch.
 */
export function withinBudget<Item>(
  items: readonly Item[],
  budget: number,
  sizeOf: (item: Item, first: Item) => number,
): Item[][] {
  const batches: Item[][] = [];
  let used = 0;
  for (const item of items) {
    const open = batches.at(-1);
    if (open && (used += sizeOf(item, open[0])) <= budget) open.push(item);
    else {
      batches.push([item]);
      used = sizeOf(item, item);
    }
  }
  return batches;
}

/** Inputs that are tokenized at a time, so that memory does not grow with their number. */
export const CHUNK = 512;

export const inChunks = <Item>(items: readonly Item[]) => withinBudget(items, CHUNK, () => 1);
