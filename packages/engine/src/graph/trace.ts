import type { Tensor } from '@tensorflow/tfjs-core';
import { type Feed, mapFeeds } from '../feeds.js';
import type { Parameter } from '../parameter.js';
import { during } from '../run.js';
import {
  type Body,
  type ElementType,
  Graph,
  type GraphOptions,
  type Node,
  type Port,
  prune,
  type Value,
} from './graph.js';
import './kernels.js';
import { bytesOf } from './onnx.js';
import { record, tensorOf, valueOf } from './recorder.js';

export interface TraceOptions extends Omit<GraphOptions, 'markersFrom'> {
  /** Whether a parameter stays the same from run to run, so that it may be built in and packed once. */
  isFixed(parameter: Parameter): boolean;
}

/** A function as a graph. */
export interface Trace extends Body {
  constants: Value[];
  fed: Map<Parameter, Value>;
  builtIn: Parameter[];
  /** The outputs, by the names that the function gave them. A shape is known where it has no open size. */
  results: Map<string, { name: string; type: ElementType; shape?: number[] }>;
  assigned: Map<Parameter, Value>;
}

export interface Arguments<Inputs> {
  inputs: Inputs;
  noise?: Tensor;
}

type Traced = (inputs: never) => Record<string, Tensor>;

function traceOnce(fn: Traced, feeds: unknown, options: TraceOptions, markersFrom: number): Trace {
  const graph = new Graph({ ...options, markersFrom });
  const [inputs, outputs]: Port[][] = [[], []];
  const markers = new Map<string, number>();
  const results: Trace['results'] = new Map();
  const assigned: Trace['assigned'] = new Map();

  const placeholder = ({ shape, names, dtype }: Feed, path: string) => {
    const value = graph.fresh(path);
    inputs.push({ value, type: dtype, shape: shape.map((size, axis) => names[axis] ?? size) });
    const traced = names.map((name, axis) => {
      if (name === undefined) return shape[axis];
      if (!markers.has(name))
        markers.set(name, graph.open(graph.emit('Shape', [value], { start: axis, end: axis + 1 })));
      return markers.get(name)!;
    });
    return tensorOf(value, traced, dtype);
  };
  // An output needs a node of its own where it is an input, a constant or another output.
  const output = (tensor: Tensor) => {
    let value = valueOf(tensor);
    if (!value.producer || outputs.some((port) => port.value === value)) value = graph.emit('Identity', [value]);
    const axisOf = (size: number) => [...markers].find(([, marker]) => marker === size)?.[0] ?? size;
    const shape = options.portable ? tensor.shape.map(axisOf) : undefined;
    outputs.push({ value, type: tensor.dtype as ElementType, shape });
    return value;
  };

  record(graph, () => {
    const { inputs, noise } = mapFeeds(feeds, placeholder) as Arguments<never>;
    // TF.js tells tensors apart by identity when it differentiates, so a parameter must be the same tensor each time.
    const tensors = new Map<Parameter, Tensor>();
    const read = (parameter: Parameter) => {
      if (!tensors.has(parameter)) {
        const value = options.isFixed(parameter) ? graph.buildIn(parameter) : graph.feed(parameter);
        tensors.set(parameter, Object.assign(tensorOf(value, parameter.shape), { kept: true }));
      }
      return tensors.get(parameter)!;
    };
    const assign = (parameter: Parameter, tensor: Tensor) => void assigned.set(parameter, output(tensor));
    try {
      for (const [key, tensor] of Object.entries(during({ read, assign, noise, sites: 0 }, () => fn(inputs)))) {
        const shape = tensor.shape.some((size) => graph.isOpen(size)) ? undefined : tensor.shape;
        results.set(key, { name: output(tensor).name, type: tensor.dtype as ElementType, shape });
      }
    } finally {
      for (const tensor of tensors.values()) tensor.dispose();
    }
  });

  const live = new Set(outputs.map(({ value }) => value));
  const nodes = prune(graph.nodes, live);
  const fed = new Map([...graph.fed].filter(([, value]) => live.has(value)));
  for (const [{ shape }, value] of fed) inputs.push({ value, type: 'float32', shape });
  const constants = [...live].filter((value) => value.constant);
  return { inputs, nodes, outputs, constants, fed, builtIn: [...graph.builtIn.keys()], results, assigned };
}

/** Everything in a trace that a marker could have leaked into. */
function fingerprint({ nodes, constants }: Trace): string {
  const describe = (nodes: Node[]): unknown =>
    nodes.map(({ op, inputs, attributes, body }) => [
      op,
      inputs.map(({ name }) => name),
      attributes,
      describe(body?.nodes ?? []),
    ]);
  const values = constants.map(({ fixed, constant }) =>
    fixed ? constant!.shape : Buffer.from(bytesOf(constant!.data())).toString('base64'),
  );
  return JSON.stringify([describe(nodes), values]);
}

/**
 * Records `fn` as one graph for all sizes of the named axes of `feeds`. It is traced with two sets of markers, and
 * the graphs must be equal. A third set settles the rare case in which a fixed size is a multiple of a marker.
 */
export function trace(fn: Traced, feeds: unknown, options: TraceOptions): Trace {
  const seen = new Set<string>();
  for (const markersFrom of [10_000, 12_000, 14_000]) {
    const traced = traceOnce(fn, feeds, options, markersFrom);
    const print = fingerprint(traced);
    if (seen.has(print)) return traced;
    seen.add(print);
  }
  throw new Error(
    'A size that changes from batch to batch is used as a number, as in sum(x).div(x.shape[0]). ' +
      'Use tf.mean, or sizeOf(x, axis), which gives the size as a tensor.',
  );
}
