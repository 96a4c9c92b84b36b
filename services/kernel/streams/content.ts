import { createHash, randomBytes } from "node:crypto";
import type { DomainEvent } from "../../../domain/kernel/decider.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { ContentRange, ReadStored } from "../../../domain/kernel/node/content.ts";
import type { Kinds } from "../../../domain/kernel/node/kinds.ts";
import { type EventLog, type NewRecord, NO_STREAM } from "../ports/event-log.ts";
import { bareRecord, pathOf, slicesOf, streamOf } from "./records.ts";

/** `holder` names the content stream in which the range lies. */
export type Committed = ContentRange & Readonly<{ holder: string }>;

export function rangeCommittedBy(kinds: Kinds, stream: string, event: DomainEvent): Committed | undefined {
  if (!("content" in event)) return undefined;
  const rules = kinds.ofStream(stream)?.content;
  return rules && { ...(event.content as ContentRange), holder: rules.holderOf(pathOf(stream), event) };
}

const SHREDDED = "ContentShredded";

export const contentStreamOf = (holder: string): string => streamOf("content", holder);

export function hashOfContent(records: readonly NewRecord[]): string {
  const hash = createHash("sha256");
  for (const { type, data } of records) hash.update(`${type}\n${data}\n`);
  return hash.digest("base64url");
}

/**
 * Stores content, which has no effect until an event commits the returned range. Throws `StaleLease` if the stream has
 * been shredded, so that work still running after an erasure stores nothing.
 */
export async function storeContent(
  log: EventLog,
  holder: string,
  recordType: string,
  content: unknown,
): Promise<ContentRange> {
  const stream = contentStreamOf(holder);
  const json = JSON.stringify(content);
  const salt = randomBytes(16).toString("base64url");
  const slices = slicesOf(json);
  // A conflict means that a job that lost its lease is still writing. A range must be contiguous, so this starts over.
  attempts: for (;;) {
    const records = slices.map((slice, index) => bareRecord(recordType, index === 0 ? { salt, slice } : { slice }));
    const last = await log.readLast(stream);
    if (last?.type === SHREDDED) throw new HeddleError("StaleLease", `${holder} has been erased.`);
    const from = (last?.revision ?? NO_STREAM) + 1;
    for (const [index, record] of records.entries()) {
      if ((await log.append(stream, from + index - 1, [record])).conflict) continue attempts;
    }
    return { from, count: records.length, bytes: json.length, hash: hashOfContent(records) };
  }
}

/** Erases the stream's content, leaving only a marker that also blocks further writes. */
export async function shredContent(log: EventLog, holder: string): Promise<void> {
  const stream = contentStreamOf(holder);
  for (;;) {
    const last = await log.readLast(stream);
    if (last?.type === SHREDDED) return log.truncate(stream, last.revision, "shred");
    await log.append(stream, last?.revision ?? NO_STREAM, [bareRecord(SHREDDED, {})]);
  }
}

/** The records of a range, or nothing if they have been erased. */
export async function readRange(log: EventLog, holder: string, { from, count }: ContentRange) {
  const records = await log.read(contentStreamOf(holder), from, count);
  return records[0]?.revision === from ? records : undefined;
}

export const storedReader =
  (log: EventLog): ReadStored =>
  async (holder, range) => {
    const records = await readRange(log, holder, range);
    if (!records) return undefined;
    if (hashOfContent(records) !== range.hash) {
      throw new HeddleError("Damaged", `The stored content of ${holder} has been altered. Run heddle audit verify.`);
    }
    return JSON.parse(records.map(({ data }) => JSON.parse(data).slice).join(""));
  };
