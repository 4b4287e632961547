import { type EventExample, Parse, sentenceExamples } from '@ie-prompt/core';

function eventsOfTarget(record, sentence, events) {
  const parse = new Parse(record.grammar(sentence));
  for (const token of record.write(sentence, events)) {
    if (!parse.allowed.includes(token)) throw new Error(`The grammar refuses the target of "${sentence.text}".`);
    parse.push(token);
  }
  if (parse.allowed.length > 0) throw new Error(`The target of "${sentence.text}" does not end.`);
  return parse.value.map(({ event }) => event);
}

/** What a model that wrote every target without a fault would predict. */
export async function roundTrip(record, examples: EventExample[]): Promise<EventExample[]> {
  const parts = examples.map(sentenceExamples);
  const sentences = (await record.read(parts.flat().map(({ text }) => text))).values();
  return examples.map((example, i) => ({
    ...example,
    events: parts[i].flatMap(({ start, events }) =>
      eventsOfTarget(record, sentences.next().value, events).map((event) => ({
        ...event,
        start: event.start + start,
        end: event.end + start,
      })),
    ),
  }));
}
