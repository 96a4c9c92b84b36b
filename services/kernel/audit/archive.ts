import { z } from "zod";
import { isObject } from "../../../domain/kernel/json.ts";
import { APPEND_BYTES_MAX, type NewRecord, sizeOf } from "../ports/event-log.ts";
import { CHECKPOINT_CATEGORY } from "../processes/checkpoint.ts";
import { hashOf } from "../streams/records.ts";

// An archive has one permanent event per line. Content and checkpoints are stored on the line that they belong to.

export const CHECKPOINT_PREFIX = `${CHECKPOINT_CATEGORY}-`;

/** How every archive begins. */
export const ARCHIVE_START = '{"number":1,';

const jsonText = z.custom<object>(isObject, "Expected an object").transform((value) => JSON.stringify(value));
const recordShape = { id: z.uuid(), type: z.string().min(1), metadata: jsonText, data: jsonText };
const placeShape = { stream: z.string(), revision: z.int().nonnegative(), hash: z.string() };
const checkpointSchema = z.object({ ...placeShape, ...recordShape, stream: z.string().startsWith(CHECKPOINT_PREFIX) });

export const lineSchema = z.object({
  /** The event's number in the archive, counted from 1. */
  number: z.int(),
  ...placeShape,
  ...recordShape,
  /** The content that the event commits, or null if it has been erased. */
  content: z.array(z.object(recordShape)).readonly().nullish(),
  /**
   * The checkpoints written since the previous event. Their order matters: a process starts where it was registered.
   */
  checkpoints: z.array(checkpointSchema).optional(),
  /** Present only on the last line, so that a truncated file is detected. */
  end: z.object({ digest: z.string(), checkpoints: z.array(checkpointSchema) }).optional(),
});

export type Line = z.infer<typeof lineSchema>;
export type Placed = NewRecord & Readonly<{ stream: string; revision: number; hash: string }>;

export const isIntact = (record: Placed): boolean =>
  hashOf(record.stream, record.revision, record) === record.hash && sizeOf(record) <= APPEND_BYTES_MAX;

/** Data and metadata are already JSON, and are written unchanged. */
const recordFields = ({ id, type, metadata, data }: NewRecord): string =>
  `"id":${JSON.stringify(id)},"type":${JSON.stringify(type)},"metadata":${metadata},"data":${data}`;

const placedFields = (record: Placed): string =>
  `"stream":${JSON.stringify(record.stream)},"revision":${record.revision},${recordFields(record)},"hash":"${record.hash}"`;

const list = <Item>(items: readonly Item[], fields: (item: Item) => string): string =>
  `[${items.map((item) => `{${fields(item)}}`).join(",")}]`;

export function formatLine(line: Line): string {
  const { number, content, checkpoints, end } = line;
  let text = `{"number":${number},${placedFields(line)}`;
  if (content !== undefined) text += `,"content":${content && list(content, recordFields)}`;
  if (checkpoints?.length) text += `,"checkpoints":${list(checkpoints, placedFields)}`;
  if (end) text += `,"end":{"digest":"${end.digest}","checkpoints":${list(end.checkpoints, placedFields)}}`;
  // Some line readers split at these characters, and `JSON.stringify` does not escape them.
  return `${text.replace(/[\u0085\u2028\u2029]/g, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`)}}\n`;
}
