import type { Gate } from "./exit-gate.ts";

export type ThreadData = Readonly<{ file: string; gate: Gate }>;

// Writes cross between threads as arrays, which cost far less to copy than objects with named fields.

/** Each record takes four fields: id, type, metadata, data. */
export type Append = [stream: string, expectedRevision: number, fields: string[]];
export type Truncate = [stream: string, beforeRevision: number, shreds: boolean];
export type Write = Append | Truncate;
export const FIELDS_PER_RECORD = 4;

export type Request = Write[] | "close";

/**
 * For an append, the position of its last record, negated if an earlier append had already stored it. It is
 * `NO_POSITION` for a conflict and for a truncation.
 */
export type Outcome = number;
export const NO_POSITION = 0;

/** The result of the oldest unanswered writes, which shared one transaction. */
export type Reply = Outcome[] | Readonly<{ failed: number; reason: string; mayHaveLanded: boolean }>;
