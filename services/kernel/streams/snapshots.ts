import { type EventLog, NO_STREAM } from "../ports/event-log.ts";
import { bareRecord, readStream, slicesOf, streamOf } from "./records.ts";

/** Increase this when the shape of any state changes. Snapshots in another format are ignored. */
const FORMAT = 1;

type Slice = Readonly<{ format: number; index: number; count: number; text: string }>;

/**
 * A snapshot only saves replay time. The log is the source of truth, so losing one or a race to write one is harmless.
 */
export async function saveSnapshot(log: EventLog, name: string, value: object): Promise<void> {
  const stream = streamOf("snapshot", name);
  const slices = slicesOf(JSON.stringify(value));
  const before = (await log.readLast(stream))?.revision ?? NO_STREAM;
  for (const [index, text] of slices.entries()) {
    const slice: Slice = { format: FORMAT, index, count: slices.length, text };
    const { conflict } = await log.append(stream, before + index, [bareRecord("SnapshotSaved", slice)]);
    if (conflict) return;
  }
  if (before !== NO_STREAM) await log.truncate(stream, before + 1);
}

/** Loads the latest complete snapshot. */
export async function loadSnapshot<Value>(log: EventLog, name: string): Promise<Value | undefined> {
  let whole: readonly string[] | undefined;
  let texts: string[] = [];
  for await (const record of readStream(log, streamOf("snapshot", name))) {
    const { format, index, count, text }: Slice = JSON.parse(record.data);
    if (index === 0) texts = [];
    if (format !== FORMAT || index !== texts.length) continue;
    if (texts.push(text) === count) whole = texts;
  }
  return whole && JSON.parse(whole.join(""));
}
