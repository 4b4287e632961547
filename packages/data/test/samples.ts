/**
 * One invented sentence in every format. The subject is a parameter, so that accents and emoji can stand before the
 * span, and each format counts it in the unit of the tool that writes it.
 */
export function samples(subject: string) {
  const text = `${subject} shelled the port .`;
  const tokens = text.split(' ');
  const units = subject.length + 1;
  const points = [...subject].length + 1;
  const type = 'Conflict:Attack';
  const lines = (record: unknown) => `${JSON.stringify(record)}\n`;
  const array = (record: unknown) => JSON.stringify([record], null, 2);
  const mentions = [{ event_type: type, trigger: { text: 'shelled', start: 1, end: 2 }, arguments: [] }];
  const region = (id: string, start: number, word: string, label: string) => ({
    id,
    type: 'labels',
    to_name: 'text',
    value: { start, end: start + [...word].length, text: word, labels: [label] },
  });
  const task = (...result: unknown[]) => array({ id: 1, data: { body: text }, annotations: [{ result }] });

  const events: Record<string, Record<string, string>> = {
    native: { 'a.jsonl': lines({ text, events: [{ type, text: 'shelled', start: points, end: points + 7 }] }) },
    oneie: { 'a.json': lines({ doc_id: 'd', sent_id: 'd-0', sentence: text, tokens, event_mentions: mentions }) },
    textee: { 'a.json': lines({ doc_id: 'd', wnd_id: 'd-0', text, tokens, event_mentions: mentions }) },
    dygie: {
      'a.json': lines({
        doc_key: 'd',
        sentences: [tokens],
        events: [
          [
            [
              [1, type],
              [0, 0, 'Attacker'],
            ],
          ],
        ],
      }),
    },
    maven: {
      'a.jsonl': lines({
        id: 'd',
        content: [{ sentence: text, tokens }],
        events: [{ type, mention: [{ trigger_word: 'shelled', sent_id: 0, offset: [1, 2] }] }],
      }),
    },
    phee: {
      'a.json': lines({
        id: '1_1',
        context: text,
        annotations: [{ events: [{ event_type: type, Trigger: { text: [['shelled']], start: [[points]] } }] }],
      }),
    },
    eeqa: { 'a.json': lines({ id: '1_1', sentence: tokens, s_start: 10, event: [[[11, 11, type]]] }) },
    brat: {
      'd.txt': `${text}\n`,
      'd.ann': `E1\t${type}:T2 Attacker:T1\nT1\tGroup 0 ${points - 1}\t${subject}\nT2\t${type} ${points} ${points + 7}\tshelled\n`,
    },
    conll: { 'a.txt': tokens.map((token, at) => `${token} ${at === 1 ? `B-${type}` : 'O'}\n`).join('') },
    'label-studio': { 'a.json': task(region('a', points, 'shelled', type)) },
    doccano: { 'a.jsonl': lines({ id: 1, text, label: [[units, units + 7, type]] }) },
    ace: {
      'd.sgm': `<DOC>\n<BODY\n><TEXT>${text}</TEXT></BODY></DOC>`,
      'd.apf.xml': `<?xml version="1.0"?>
<!DOCTYPE source_file SYSTEM "apf.dtd">
<source_file URI="d.sgm"><document DOCID="d"><event ID="v" TYPE="Conflict" SUBTYPE="Attack"><event_mention ID="v-1">
<extent><charseq START="1" END="${points - 1}">${subject}</charseq></extent>
<anchor><charseq START="${points + 1}" END="${points + 7}">shelled</charseq></anchor>
</event_mention></event></document></source_file>`,
    },
    ere: {
      'source/d.xml': `<post>\n${text}</post>`,
      'ere/d.rich_ere.xml': `<deft_ere doc_id="d">
<hoppers><hopper id="h"><event_mention id="m" type="conflict" subtype="attack">
<trigger source="d" offset="${points + 7}" length="7">shelled</trigger></event_mention></hopper></hoppers></deft_ere>`,
    },
    csv: { 'a.csv': `text,trigger,type\n${text},shelled,${type}\n` },
    tsv: { 'a.tsv': `Sentence\tStart\tEnd\tEvent type\n${text}\t${points}\t${points + 7}\t${type}\n` },
  };

  const relations: typeof events = {
    native: { 'a.jsonl': lines({ text, pairs: [{ head: subject, tail: 'port', relations: [{ type: 'attacks' }] }] }) },
    dialogre: { 'a.json': array([[`Speaker 1: ${text}`], [{ x: subject, y: 'port', r: ['attacks'], t: [''] }]]) },
    tacred: {
      'a.json': array({ relation: 'attacks', token: tokens, subj_start: 0, subj_end: 0, obj_start: 3, obj_end: 3 }),
    },
    brat: {
      'd.txt': `${text}\n`,
      'd.ann': `T1\tGroup 0 ${points - 1}\t${subject}\nT2\tPlace ${points + 12} ${points + 16}\tport\nR1\tattacks Arg1:T1 Arg2:T2\t\n`,
    },
    'label-studio': {
      'a.json': task(region('a', 0, subject, 'Group'), region('b', points + 12, 'port', 'Place'), {
        type: 'relation',
        from_id: 'b',
        to_id: 'a',
        direction: 'left',
        labels: ['attacks'],
      }),
    },
    doccano: {
      'a.jsonl': lines({
        text,
        entities: [
          { id: 5, label: 'Group', start_offset: 0, end_offset: units - 1 },
          { id: 6, label: 'Place', start_offset: units + 12, end_offset: units + 16 },
        ],
        relations: [{ from_id: 5, to_id: 6, type: 'attacks' }],
      }),
    },
    csv: { 'a.csv': `text,head,tail,relation\n${text},${subject},port,attacks\n` },
  };
  return { text, events, relations };
}
