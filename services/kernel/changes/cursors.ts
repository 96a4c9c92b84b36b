import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Core } from "../core.ts";
import type { Position, StoredRecord } from "../ports/event-log.ts";
import { hashOf, readLog } from "../streams/records.ts";

// A cursor names events and never a position, so it holds in any log that has those events, and in no other.

const MARK_LENGTH = 22;

/** The stream, revision and hash of the last event that the caller was shown, which a log finds in one read. */
const anchor = z.tuple([z.string().regex(/^[!-~]{1,5000}$/), z.int().nonnegative(), z.string()]);

/** `passed` marks a later event, up to which there was nothing to show. It tells nothing about that event. */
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
    throw new HeddleError("InvalidArgument", "That is not a cursor of the changes feed.");
  }
}

const notInLog = () =>
  new HeddleError(
    "Conflict",
    "The cursor names an event that this log does not have. It is from another log, or this log was restored to an " +
      "earlier time. Discard what you have copied, and read the changes from the start.",
  );

/** Finds the positions that cursors stand for in one host's log. */
export class Cursors {
  readonly #host: Pick<Core, "log" | "kinds">;
  /** Spares the search for the marks that this host has given out or found. */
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
    for await (const records of readLog(this.#host.log, this.#host.kinds.prefixes, from)) {
      const found = records.find((record) => markOf(record) === passed);
      if (!found) continue;
      this.#positions.set(passed, found.position);
      return found.position;
    }
    throw notInLog();
  }

  async #positionOf([stream, revision, seal]: z.infer<typeof anchor>): Promise<Position> {
    const isOfNode = this.#host.kinds.prefixes.some((prefix) => stream.startsWith(prefix));
    const [record] = isOfNode ? await this.#host.log.read(stream, revision, 1) : [];
    if (record && sealOf(record) === seal) return record.position;
    throw notInLog();
  }
}
