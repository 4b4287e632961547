import { InputError } from '@ie-prompt/data/errors';
import { type Device, type DeviceOptions, openDevice } from '@ie-prompt/engine';
import type { Backbone } from './backbone.js';
import { type Checkpoint, type CheckpointOptions, openCheckpoint } from './checkpoint.js';
import { Encoder } from './encoder.js';
import { T5 } from './t5.js';

const architectures = new Map<unknown, new (checkpoint: Checkpoint, device: Device) => Backbone>([
  ['bert', Encoder],
  ['roberta', Encoder],
  ['xlm-roberta', Encoder],
  ['t5', T5],
]);

export interface BackboneOptions extends CheckpointOptions, DeviceOptions {}

/** Loads a pretrained model from a folder, or by its name on the Hugging Face hub. */
export async function loadBackbone(name: string, options: BackboneOptions = {}): Promise<Backbone> {
  const device = openDevice(options);
  const checkpoint = await openCheckpoint(name, options);
  const type = (checkpoint.config as { model_type?: unknown } | null)?.model_type;
  const Architecture = architectures.get(type);
  if (Architecture) return new Architecture(checkpoint, device);
  const known = [...architectures.keys()].join(', ');
  throw new InputError(
    `${name} has the architecture ${JSON.stringify(type)}. Choose a model of one of these: ${known}.`,
  );
}
