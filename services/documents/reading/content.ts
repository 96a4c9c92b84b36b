import { createHash, randomBytes } from "node:crypto";
import type { ContentRange, Contents, ReadContent } from "../../../domain/documents/document/content.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { type EventLog, type NewRecord, NO_STREAM } from "../../kernel/ports/event-log.ts";
import { bareRecord, slicesOf, streamOf } from "../../kernel/streams/records.ts";

const RECORD_TYPES: Readonly<Record<keyof Contents, string>> = {
  text: "TextStored",
  references: "ReferencesStored",
  labels: "LabelsStored",
  remark: "RemarkStored",
  heads: "HeadsStored",
  picture: "PictureStored",
  parts: "PartsStored",
};

const SHREDDED = "ContentShredded";

export const contentStreamOf = (document: string): string => streamOf("content", document);

export function hashOfContent(records: readonly NewRecord[]): string {
  const hash = createHash("sha256");
  for (const { type, data } of records) hash.update(`${type}\n${data}\n`);
  return hash.digest("base64url");
}

/**
 * Content counts for nothing until an event of the document commits the range that this returns. Throws `StaleLease`
 * once the stream has been shredded, so that work which outlasts an erasure stores nothing.
 */
export async function writeContent<Kind extends keyof Contents>(
  log: EventLog,
  document: string,
  kind: Kind,
  content: Contents[Kind],
): Promise<ContentRange> {
  const stream = contentStreamOf(document);
  const json = JSON.stringify(content);
  const salt = randomBytes(16).toString("base64url");
  const slices = slicesOf(json);
  // A conflict means that a job which has lost its lease is still writing. A range has no gaps, so it starts anew.
  attempts: for (;;) {
    const records = slices.map((slice, index) =>
      bareRecord(RECORD_TYPES[kind], index === 0 ? { salt, slice } : { slice }),
    );
    const last = await log.readLast(stream);
    if (last?.type === SHREDDED) throw new HeddleError("StaleLease", `${document} has been erased.`);
    const from = (last?.revision ?? NO_STREAM) + 1;
    for (const [index, record] of records.entries()) {
      if ((await log.append(stream, from + index - 1, [record])).conflict) continue attempts;
    }
    return { from, count: records.length, bytes: json.length, hash: hashOfContent(records) };
  }
}

/** Leaves nothing in the stream but a record that says so, which also closes it to writers. */
export async function shredContent(log: EventLog, document: string): Promise<void> {
  const stream = contentStreamOf(document);
  for (;;) {
    const last = await log.readLast(stream);
    if (last?.type === SHREDDED) return log.truncate(stream, last.revision, "shred");
    await log.append(stream, last?.revision ?? NO_STREAM, [bareRecord(SHREDDED, {})]);
  }
}

/** The records of a range, or nothing if they have been erased. */
export async function readRange(log: EventLog, document: string, { from, count }: ContentRange) {
  const records = await log.read(contentStreamOf(document), from, count);
  return records[0]?.revision === from ? records : undefined;
}

export const contentReader =
  (log: EventLog): ReadContent =>
  async (document, _kind, range) => {
    const records = await readRange(log, document, range);
    if (!records) return undefined;
    if (hashOfContent(records) !== range.hash) {
      throw new HeddleError("Damaged", `The stored content of ${document} has been altered. Run heddle audit verify.`);
    }
    return JSON.parse(records.map(({ data }) => JSON.parse(data).slice).join(""));
  };
