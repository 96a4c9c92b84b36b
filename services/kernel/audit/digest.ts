import { createHash } from "node:crypto";
import { HeddleError } from "../../../domain/kernel/errors.ts";

/**
 * A hash of events in order, written as `count:sha256`. It ignores positions, so it is the same in any copy of the log.
 */
export class Digest {
  readonly #hash = createHash("sha256");
  #events = 0;

  get events(): number {
    return this.#events;
  }

  add(eventHash: string): void {
    this.#hash.update(eventHash);
    this.#events++;
  }

  toString(): string {
    return `${this.#events}:${this.#hash.copy().digest("hex")}`;
  }
}

export function parseDigest(given: string): Readonly<{ events: number; digest: string }> {
  const [, events, hash] = /^(\d{1,15}):([0-9a-f]{64})$/.exec(given.trim()) ?? [];
  if (events && hash) return { events: Number(events), digest: `${Number(events)}:${hash}` };
  throw new HeddleError(
    "InvalidArgument",
    "A digest is a count, a colon and 64 hex digits, as audit verify prints it.",
  );
}
