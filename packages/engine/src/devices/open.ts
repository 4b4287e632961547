import { InputError } from '@ie-prompt/data/errors';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { compiledDevice } from './compiled.js';
import type { Device } from './device.js';
import { eagerDevice } from './eager.js';
import type { Runtime } from './session.js';

export const DEVICES = ['cpu', 'tensorflow'] as const;

export interface DeviceOptions {
  /** `cpu` is ONNX Runtime. `tensorflow` is `@tensorflow/tfjs-node-gpu`, on a CUDA device where there is one. */
  device?: (typeof DEVICES)[number];
  /** By default, all cores. */
  threads?: number;
}

const require = createRequire(import.meta.url);

function loadTensorFlow(threads?: number) {
  // tfjs-node calls two functions that Node 23 removed.
  const util = require('node:util') as Record<string, unknown>;
  util.isNullOrUndefined ??= (value: unknown) => value == null;
  util.isArray ??= Array.isArray;
  if (threads) process.env.TF_NUM_INTRAOP_THREADS = String(threads);
  try {
    require('@tensorflow/tfjs-node-gpu');
  } catch (cause) {
    const reason = (cause as Error).message.split('\n')[0];
    throw new InputError(`The device "tensorflow" needs "npm install @tensorflow/tfjs-node-gpu". ${reason}`, { cause });
  }
}

/** The device of that name, or an error that says what to install. */
export function openDevice({ device = 'cpu', threads }: DeviceOptions = {}): Device {
  if (!DEVICES.includes(device)) throw new InputError(`"${device}" is no device. Choose from: ${DEVICES.join(', ')}.`);
  if (device === 'tensorflow') {
    loadTensorFlow(threads);
    return eagerDevice('tensorflow');
  }
  const ort = require('onnxruntime-cpu') as Runtime['ort'];
  return compiledDevice(device, { ort, threads: threads ?? availableParallelism(), providers: [device] });
}
