import type { EventLog, Position, StoredRecord } from "../ports/event-log.ts";

/** A place in the log, named by the event there. Unlike a position, it holds after an import and only in its log. */
export type Bookmark = Readonly<{ stream: string; revision: number; id: string }>;

export const bookmarkOf = ({ stream, revision, id }: StoredRecord): Bookmark => ({ stream, revision, id });

/** Nothing, if the log is another one or has been restored to an earlier time. */
export async function positionOf(log: EventLog, { stream, revision, id }: Bookmark): Promise<Position | undefined> {
  const [record] = await log.read(stream, revision, 1);
  return record?.id === id ? record.position : undefined;
}
