import type { EventLog, Position, StoredRecord } from "../ports/event-log.ts";

/**
 * Identifies a point in the log by its event. Unlike a position, it survives an import and never matches another log.
 */
export type Bookmark = Readonly<{ stream: string; revision: number; id: string }>;

export const bookmarkOf = ({ stream, revision, id }: StoredRecord): Bookmark => ({ stream, revision, id });

/** Returns undefined if this is a different log, or one that was restored to an earlier time. */
export async function positionOf(log: EventLog, { stream, revision, id }: Bookmark): Promise<Position | undefined> {
  const [record] = await log.read(stream, revision, 1);
  return record?.id === id ? record.position : undefined;
}
