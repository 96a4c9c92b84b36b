// The double's Read call: a stream, $all, or a subscription to $all.
import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Store, Stored } from "./eventstoredb-store.ts";
import { type Failure, failures, readReplies, streamOf } from "./eventstoredb-wire.ts";

const SEARCH_WINDOW = 32;
const BACKWARDS = 1;

/** A message to send, a failure that ends the call, or a wait until the log grows. */
export type Step = { send: unknown } | { fail: Failure } | "wait";

/** Cached, because every subscription gets the same few events and encoding them is most of the work. */
const encoded = new LRUCache<Stored, Uint8Array>({
  max: 5_000,
  memoMethod: (event) => readReplies.event(event).serializeBinary(),
});

const send = (event: Stored): Step => ({ send: encoded.memo(event) });

function* range(events: readonly Stored[], first: number, from: number, options): Generator<Step> {
  const isBackwards = options.getReadDirection() === BACKWARDS;
  let index = isBackwards ? Math.min(from, events.length - 1) : Math.max(from, first);
  for (let left = Number(options.getCount()); left > 0 && index >= first && index < events.length; left--) {
    yield send(events[index]);
    index += isBackwards ? -1 : 1;
  }
}

export function* readStream(store: Store, options): Generator<Step> {
  const source = options.getStream();
  const name = streamOf(source);
  const stream = store.stream(name);
  if (stream === "tombstoned") yield { fail: failures.tombstoned(name) };
  else if (stream === "not-found") yield { send: readReplies.notFound(name) };
  else {
    const from = source.hasEnd() ? stream.events.length : Number(source.getRevision());
    yield* range(stream.events, stream.first, from, options);
  }
}

function positionOf(source): number {
  if (source.hasPosition()) return Number(source.getPosition().getCommitPosition());
  return source.hasEnd() ? Number.POSITIVE_INFINITY : 0;
}

/** A forward read includes the event at the position, and a backward read excludes it. */
export function readAll(store: Store, options): Generator<Step> {
  const index = store.indexAt(positionOf(options.getAll()));
  return range(store.all, 0, options.getReadDirection() === BACKWARDS ? index - 1 : index, options);
}

function matcherOf(filter): (event: Stored) => boolean {
  if (!filter) return () => true;
  const field = filter.hasStreamIdentifier() ? "stream" : "type";
  const expression = filter.getStreamIdentifier() ?? filter.getEventType();
  const prefixes: string[] = expression.getPrefixList();
  if (prefixes.length > 0) return (event) => prefixes.some((prefix) => event[field].startsWith(prefix));
  const regex = new RegExp(expression.getRegex());
  return (event) => regex.test(event[field]);
}

export function* subscribeToAll(store: Store, options): Generator<Step> {
  const source = options.getAll();
  // A position beyond the end is accepted, and events are skipped until the log has passed it.
  const after = source.hasEnd() ? store.all[store.all.length - 1].position : positionOf(source);
  let index = store.indexAt(after);
  if (source.hasPosition() && index < store.all.length && store.all[index].position !== after) {
    yield { fail: failures.badPosition };
  }
  const filter = options.getFilter();
  const matches = matcherOf(filter);
  const checkpointEvery = filter && (filter.getMax() || SEARCH_WINDOW) * filter.getCheckpointintervalmultiplier();
  yield { send: readReplies.confirmation(randomUUID()) };
  for (let scanned = 0, isLive = false; ; isLive = true) {
    while (index < store.all.length) {
      const event = store.all[index++];
      if (event.position <= after) continue;
      if (matches(event)) yield send(event);
      if (filter && ++scanned % checkpointEvery === 0) yield { send: readReplies.checkpoint(event.position) };
    }
    if (isLive) yield "wait";
    else {
      if (scanned > 0) yield { send: readReplies.checkpoint(store.all[index - 1].position) };
      yield { send: readReplies.caughtUp() };
    }
  }
}
