/** What the readers accept. Sizes are in UTF-16 units. */
export const limits = {
  /** A line, a JSON record or a CoNLL sentence. */
  record: 16_000_000,
  /** A file that is read whole: a table, an XML file or a document's text. */
  file: 64_000_000,
  /** Levels of JSON or XML. */
  nesting: 64,
  /** Spans without offsets in one example. Each is a search through the whole text. */
  unplacedSpans: 1_000,
  /** Different entities in one annotated text. Every two of them are a pair. */
  entities: 300,
} as const;
