/**
 * The rows, and how many times faster than each peer we aim to be. `peers` names the modules in peers/. The peers
 * measure the rows of one `group` in one process, and a row with `peersOf` takes their figures from another.
 */
const training = (model) => ({ training: true, peers: { plain: `${model}_plain`, tuned: `${model}_packed` } });
const kept = { group: 'kept', peers: { plain: 'kept_plain', tuned: 'kept_onnxruntime' } };
const kipt = { group: 'kipt', peers: { plain: 'kipt_plain', tuned: 'kipt_ctranslate2' }, needsTunedKipt: true };

export const rows = [
  { name: 'kept-train', targets: [2, 1.1], ...training('kept') },
  { name: 'kept-train-shared', targets: [6, 3], ...training('kept') },
  { name: 'kept-predict', targets: [3, 1.2], ...kept },
  { name: 'kept-predict-shared', targets: [12, 5], ...kept, peersOf: 'kept-predict' },
  { name: 'kept-f1c', targets: [4, 1.5], ...kept },
  { name: 'kipt-train', targets: [2, 1.2], ...training('kipt') },
  { name: 'kipt-train-prompt', targets: [2, 1.2], ...training('kipt') },
  { name: 'kipt-predict', targets: [4, 2], ...kipt },
  { name: 'kipt-one', targets: [4, 2], ...kipt },
  { name: 'kipt-cold', targets: [3, 1.5], ...kipt, group: undefined, cold: true },
];
