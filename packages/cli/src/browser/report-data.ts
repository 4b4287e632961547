/** What a report's page is drawn from. */

export interface Row {
  name: string;
  precision: number;
  recall: number;
  f1: number;
  interval?: [number, number];
  gold?: number;
  predicted?: number;
}

/** A type, and for an event its place in the passage. */
export interface Item {
  type: string;
  start?: number;
  end?: number;
  score?: number;
  trigger?: string;
}

export interface Passage {
  id: string;
  text: string;
  /** Labelled lines, such as K(x) and what was cut. */
  notes: Record<string, string>;
}

export interface Finding {
  kind: 'missed' | 'spurious' | 'wrong boundary' | 'wrong type' | 'truncated';
  /** An index of `passages`. */
  passage: number;
  pair?: [head: string, tail: string];
  gold?: Item;
  predicted?: Item;
}

export interface Attended {
  title: string;
  pieces: [text: string, weight: number, counts: boolean][];
}

export interface ReportData {
  title: string;
  facts: string;
  scores: Row[];
  types: Row[];
  passages: Passage[];
  findings: Finding[];
  losses: { step: number; loss: string; value: number }[];
  epochs: { epoch: number; score: number }[];
  states: { x: number; y: number; type: string; title: string }[];
  attention: Attended[];
}
