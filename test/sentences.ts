/** Relation examples of one sentence each, as JSON Lines. */
export const sentences = [
  ['Ida started Acme.', 'Ida', 'Acme', 'per:founder_of'],
  ['Bo started Initech in a shed.', 'Bo', 'Initech', 'per:founder_of'],
  ['Acme bought Initech.', 'Acme', 'Initech', 'org:parent_of'],
  ['Last year Globex bought Hooli.', 'Globex', 'Hooli', 'org:parent_of'],
  ['Ida met Bo.', 'Ida', 'Bo'],
  ['Lu has never heard of Acme.', 'Lu', 'Acme'],
]
  .map(([text, head, tail, type]) => ({ text, pairs: [{ head, tail, relations: type ? [{ type }] : [] }] }))
  .map((example) => `${JSON.stringify(example)}\n`)
  .join('');
