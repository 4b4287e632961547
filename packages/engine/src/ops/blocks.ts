/** Sequences lie end to end in one tensor, without padding. A block says which rows of it attend to which. */
import * as tf from '@tensorflow/tfjs-core';
import { ints } from '../feeds.js';
import type { Graph, Port, Value } from '../graph/graph.js';
import { ELEMENT } from '../graph/onnx.js';
import { recording, tensorOf, valueOf } from '../graph/recorder.js';

/**
 * The blocks of a packed batch, from each sequence's number of queries and of keys. A cell is a query with a key of its
 * block; cells are counted block by block, then query by query.
 */
export function blockFeed(name: string, queries: readonly number[], keys: readonly number[]) {
  const bounds = [];
  const ends = [0, 0, 0];
  for (const [i, count] of queries.entries())
    for (const [kind, size] of [count, keys[i], count * keys[i]].entries())
      bounds.push(ends[kind], (ends[kind] += size));
  return ints(bounds, name, 6);
}

/** One block's share of the batch's tensors. */
export interface Block {
  queries(x: tf.Tensor): tf.Tensor;
  keys(x: tf.Tensor): tf.Tensor;
  /** [n, all cells] to [n, queries, keys]. */
  cells(x: tf.Tensor): tf.Tensor;
  /** An int32 scalar that no other block has. */
  id(): tf.Tensor;
}

/** A result of the loop: the blocks' parts, joined along `axis`, have this shape. */
export interface Joined {
  shape: number[];
  axis: number;
}

function eagerLoop(blocks: tf.Tensor, results: Joined[], body: (block: Block) => tf.Tensor[]) {
  const parts = (blocks.arraySync() as number[][]).map(([q, qEnd, k, kEnd, c, cEnd]) =>
    tf.tidy(() =>
      body({
        queries: (x) => tf.slice(x, q, qEnd - q),
        keys: (x) => tf.slice(x, k, kEnd - k),
        cells: (x) => tf.reshape(tf.slice(x, [0, c], [-1, cEnd - c]), [-1, qEnd - q, kEnd - k]),
        id: () => tf.scalar(c, 'int32'),
      }),
    ),
  );
  const column = (i: number) => parts.map((part) => part[i]);
  return results.map(({ axis }, i) => tf.concat(column(i), axis));
}

function recordedLoop(blocks: tf.Tensor, results: Joined[], body: (block: Block) => tf.Tensor[], g: Graph) {
  const table = g.emit('Cast', [valueOf(blocks)], { to: ELEMENT.int64 });
  const list = (value: Value): Port => ({ value, type: 'float32', sequence: true });
  const [turn, proceed] = [g.fresh(), g.fresh()];
  const lists = results.map(() => g.fresh());
  const outputs: Port[] = [];
  const nodes = g.nested(() => {
    const [q, qEnd, k, kEnd, c, cEnd] = g.emitAll('Split', [g.emit('Gather', [table, turn])], 6, { num_outputs: 6 });
    const [queries, keys] = [g.open(g.emit('Sub', [qEnd, q])), g.open(g.emit('Sub', [kEnd, k]))];
    const slice = (x: tf.Tensor, axis: number, start: Value, end: Value, size: number) =>
      tensorOf(g.emit('Slice', [valueOf(x), start, end, g.integers([axis])]), x.shape.with(axis, size));
    const parts = body({
      queries: (x) => slice(x, 0, q, qEnd, queries),
      keys: (x) => slice(x, 0, k, kEnd, keys),
      cells: (x) => tf.reshape(slice(x, 1, c, cEnd, queries * keys), [-1, queries, keys]),
      id: () => tensorOf(g.emit('Cast', [g.emit('Squeeze', [c])], { to: ELEMENT.int32 }), [], 'int32'),
    });
    outputs.push({ value: g.emit('Identity', [proceed]), type: 'bool', shape: [] });
    outputs.push(...lists.map((value, i) => list(g.emit('SequenceInsert', [value, valueOf(parts[i])]))));
  });
  const inputs: Port[] = [
    { value: turn, type: 'int64', shape: [] },
    { value: proceed, type: 'bool', shape: [] },
    ...lists.map(list),
  ];
  const count = g.emit('Squeeze', [g.sizes([blocks.shape[0]])]);
  const start = [count, g.fresh(''), ...results.map(() => g.emit('SequenceEmpty', []))];
  const filled = g.emitAll('Loop', start, results.length, {}, { inputs, nodes, outputs });
  return results.map(({ shape, axis }, i) => tensorOf(g.emit('ConcatFromSequence', [filled[i]], { axis }), shape));
}

/** Runs `body` on each block in turn. A block's attention scores then stay in the cache, and none are padding. */
export function mapBlocks(blocks: tf.Tensor, results: Joined[], body: (block: Block) => tf.Tensor[]): tf.Tensor[] {
  const graph = recording();
  return graph ? recordedLoop(blocks, results, body, graph) : eagerLoop(blocks, results, body);
}
