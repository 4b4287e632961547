/** How long the first item of a batch waits for company. */
const PATIENCE_MS = 50;

/**
 * Items in batches. One ends when its sizes reach `budget`, or when the source is slow, so that nobody waits for a
 * result and memory does not grow with the stream. The items before an error are still given.
 */
export async function* asTheyArrive<Item>(
  source: AsyncIterator<Item>,
  budget: number,
  sizeOf: (item: Item) => number,
): AsyncGenerator<Item[]> {
  const pull = () => source.next().catch((error: unknown) => ({ error }));
  let next = pull();
  for (let arrived = await next; ; arrived = await next) {
    if ('error' in arrived) throw arrived.error;
    if (arrived.done) return;
    let timer: NodeJS.Timeout | undefined;
    const deadline = new Promise<undefined>((resolve) => (timer = setTimeout(resolve, PATIENCE_MS, undefined)));
    const batch = [arrived.value];
    next = pull();
    for (let size = sizeOf(arrived.value); size < budget; next = pull()) {
      const more = await Promise.race([next, deadline]);
      if (!more || 'error' in more || more.done) break;
      batch.push(more.value);
      size += sizeOf(more.value);
    }
    clearTimeout(timer);
    yield batch;
  }
}
