// What an EventStoreDB server stores, and how it decides whether to accept an append. It follows the source of version
// 24.10.
import { randomUUID } from "node:crypto";

export type Proposed = Readonly<{
  id: string;
  type: string;
  contentType: string;
  data: Uint8Array;
  metadata: Uint8Array;
}>;
export type Stored = Proposed & Readonly<{ stream: string; revision: number; position: number; createdMs: number }>;

/** A number is a revision, with -1 for no stream. */
export type Expectation = number | "any" | "stream-exists";
export type Verdict = { last: Stored | undefined } | { wrongRevision: number } | "tombstoned";

const RECORD_OVERHEAD_BYTES = 71;

export const systemEvent = (type: string, data: object = {}): Proposed => ({
  id: randomUUID(),
  type,
  contentType: "application/json",
  data: Buffer.from(JSON.stringify(data)),
  metadata: new Uint8Array(),
});

export class Store {
  /** $all. Truncated events stay in it, as they do until a scavenge. */
  readonly all: Stored[] = [];
  readonly listeners = new Set<() => void>();
  readonly #streams = new Map<string, Stored[]>();
  readonly #tombstoned = new Set<string>();
  /** Deduplicates appends that have no expected revision. A restart clears it. */
  readonly #recent = new Map<string, Stored>();
  // Positions are byte offsets. They start above 2^32, to expose any use of 32-bit operators.
  #nextPosition = 2 ** 32 + 173;

  constructor() {
    this.append("$$$settings", "any", [systemEvent("$metadata")]);
    this.append("$user-admin", "any", [systemEvent("$UserCreated"), systemEvent("$UserUpdated")]);
  }

  /** Recognises a resend by the events' ids, never by their content. */
  append(stream: string, expected: Expectation, events: readonly Proposed[]): Verdict {
    if (this.#tombstoned.has(stream)) return "tombstoned";
    const stored = this.#streams.get(stream) ?? [];
    const current = stored.length - 1;
    const wrong = { wrongRevision: current };
    if (expected === "stream-exists" && current < 0 && !this.#streams.has(`$$${stream}`)) return wrong;
    if (typeof expected === "string") {
      const known = events.map(({ id }) => this.#recent.get(`${stream} ${id}`));
      if (!known[0]) return this.#write(stream, events);
      return known.every(Boolean) ? { last: known.at(-1) } : wrong;
    }
    if (expected === current) return this.#write(stream, events);
    const isResend = expected < current && events.every(({ id }, index) => stored[expected + 1 + index]?.id === id);
    return isResend && events.length > 0 ? { last: stored[expected + events.length] } : wrong;
  }

  tombstone(stream: string): void {
    this.#write(stream, [systemEvent("$streamDeleted")]);
    this.#tombstoned.add(stream);
  }

  /** The stream's events by revision. A read returns only those from `first` on. */
  stream(name: string): { events: readonly Stored[]; first: number } | "not-found" | "tombstoned" {
    if (this.#tombstoned.has(name)) return "tombstoned";
    const events = this.#streams.get(name);
    if (!events) return "not-found";
    const metadata = this.#streams.get(`$$${name}`)?.at(-1);
    return { events, first: (metadata && JSON.parse(Buffer.from(metadata.data).toString()).$tb) ?? 0 };
  }

  /** The index in $all of the first event at or after a position. */
  indexAt(position: number): number {
    let [low, high] = [0, this.all.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.all[middle].position < position) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  restart(): void {
    this.#recent.clear();
    this.append("$epoch-information", "any", [systemEvent("$epoch-information")]);
  }

  #write(stream: string, events: readonly Proposed[]): Verdict {
    const stored = this.#streams.get(stream) ?? [];
    for (const event of events) {
      const record = { ...event, stream, revision: stored.length, position: this.#nextPosition, createdMs: Date.now() };
      this.#nextPosition += RECORD_OVERHEAD_BYTES + stream.length + event.data.length + event.metadata.length;
      stored.push(record);
      this.all.push(record);
      this.#streams.set(stream, stored);
      this.#recent.set(`${stream} ${event.id}`, record);
    }
    for (const listener of this.listeners) listener();
    return { last: stored.at(-1) };
  }
}
