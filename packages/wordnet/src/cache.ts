import QuickLRU from 'quick-lru';

/** Remembers the results for the most recent inputs, so that a server's memory does not grow with the words it meets. */
export function cached<In, Out>(
  compute: (input: In) => Out,
  keyOf: (input: In) => string = String,
): (input: In) => Out {
  const cache = new QuickLRU<string, Out>({ maxSize: 10_000 });
  return (input) => {
    const key = keyOf(input);
    let value = cache.get(key);
    if (value === undefined) cache.set(key, (value = compute(input)));
    return value;
  };
}
