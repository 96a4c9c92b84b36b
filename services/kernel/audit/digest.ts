import { createHash } from "node:crypto";
import { HeddleError } from "../../../domain/kernel/errors.ts";

/** Covers events in order, and no position, so it holds in any copy of the log. It reads as `count:sha256`. */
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
