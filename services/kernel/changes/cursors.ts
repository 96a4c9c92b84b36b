import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Core } from "../core.ts";
import type { Position, StoredRecord } from "../ports/event-log.ts";
import { EVERY_STREAM, hashOf, isPermanent, readLog } from "../streams/records.ts";

// A cursor identifies events and not a position, so it is valid in exactly those logs that have these events.

const MARK_LENGTH = 22;

/** The stream, revision and hash of the last event that the caller was shown. Finding it takes one read. */
const anchor = z.tuple([z.string().regex(/^[!-~]{1,5000}$/), z.int().nonnegative(), z.string()]);

/** `passed` is an opaque hash of a later event, up to which there was nothing to show. */
const cursor = z.strictObject({ shown: anchor.optional(), passed: z.string().optional() });

export type Cursor = Readonly<z.infer<typeof cursor>>;

const markOf = ({ id }: StoredRecord): string => hash("sha256", id, "base64url").slice(0, MARK_LENGTH);

const sealOf = (record: StoredRecord): string => hashOf(record.stream, record.revision, record).slice(0, MARK_LENGTH);

export const cursorAt = (shown: StoredRecord): Cursor => ({ shown: [shown.stream, shown.revision, sealOf(shown)] });

export const formatCursor = (place: Cursor): string => Buffer.from(JSON.stringify(place)).toString("base64url");

export function parseCursor(text: string | undefined): Cursor {
  if (text === undefined) return {};
  try {
    return cursor.parse(JSON.parse(Buffer.from(text, "base64url").toString()));
  } catch {
    throw new HeddleError(
      "InvalidArgument",
      "The option after is not a cursor of the changes feed. Pass the cursor of an event or a page, or omit it.",
    );
  }
}

const notInLog = () =>
  new HeddleError(
    "Conflict",
    "The cursor names an event that this log does not have. It is from another log, or this log was restored to an " +
      "earlier time. Discard what you have copied, and read the changes from the start.",
  );

/** Converts cursors to positions in one host's log. */
export class Cursors {
  readonly #host: Pick<Core, "log" | "kinds">;
  /** Caches the positions of the marks that this host has issued or found, to avoid scanning the log. */
  readonly #positions = new LRUCache<string, Position>({ max: 10_000 });

  constructor(host: Pick<Core, "log" | "kinds">) {
    this.#host = host;
  }

  /** Moves a cursor past an event that the caller is not shown. */
  past({ shown }: Cursor, record: StoredRecord): Cursor {
    const passed = markOf(record);
    this.#positions.set(passed, record.position);
    return { shown, passed };
  }

  /** Rejects with `Conflict` if the log lacks the cursor's event. */
  async locate({ shown, passed }: Cursor): Promise<Position | "start"> {
    const known = passed === undefined ? undefined : this.#positions.get(passed);
    if (known !== undefined) return known;
    const from = shown ? await this.#positionOf(shown) : "start";
    if (passed === undefined) return from;
    for await (const records of readLog(this.#host.log, EVERY_STREAM, from)) {
      const found = records.find((record) => markOf(record) === passed);
      if (!found) continue;
      this.#positions.set(passed, found.position);
      return found.position;
    }
    throw notInLog();
  }

  async #positionOf([stream, revision, seal]: z.infer<typeof anchor>): Promise<Position> {
    // EventStoreDB's own streams, such as $all, cannot be read like a node's.
    const [record] = stream.startsWith("$") ? [] : await this.#host.log.read(stream, revision, 1);
    if (record && isPermanent(this.#host.kinds, record) && sealOf(record) === seal) return record.position;
    throw notInLog();
  }
}
