import { concatMap, defer, map, type Observable } from "rxjs";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Json } from "../../../domain/kernel/json.ts";
import { durableItems, type ItemAppended } from "../../../domain/workflow/durable-stream/items.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { StoredRecord } from "../../kernel/ports/event-log.ts";
import { decode, PAGE_RECORDS, streamOf } from "../../kernel/streams/records.ts";

/** One item of a durable stream. */
export type StreamItem<Value = Json> = Readonly<{
  /** The item's position in the stream, counted from 1 without gaps. */
  sequence: number;
  value: Value;
  /** The idempotency key that the item was appended with. */
  key?: string | undefined;
  /** Who appended it, and when. */
  actor: string;
  at: string;
}>;

function itemOf(record: StoredRecord): StreamItem {
  const { event, envelope } = decode<ItemAppended>(record);
  return { sequence: event.sequence, value: event.value, key: event.key, actor: envelope.actor, at: envelope.at };
}

export async function readItems(
  { log, streams }: Kernel,
  path: string,
  after: number,
  limit: number,
): Promise<StreamItem[]> {
  const { state, revision } = await streams.read(durableItems, path);
  const left = (state?.last ?? 0) - after;
  if (left <= 0) return [];
  // Count from the end, because the log may start with the items of an earlier, deleted stream at this path.
  return (await log.read(streamOf(durableItems.category, path), revision + 1 - left, Math.min(limit, left))).map(
    itemOf,
  );
}

export async function* itemsAfter(host: Kernel, path: string, after: number): AsyncGenerator<StreamItem> {
  for (let from = after; ; from += PAGE_RECORDS) {
    const page = await readItems(host, path, from, PAGE_RECORDS);
    yield* page;
    if (page.length < PAGE_RECORDS) return;
  }
}

/** Errors with `NodeNotFound` if the stream is deleted. */
export const lastSequence$ = ({ feed }: Kernel, path: string): Observable<number> =>
  feed.heads$(durableItems, path).pipe(
    map(({ state }, index) => {
      if (!state && index > 0) throw new HeddleError("NodeNotFound", `${path} has been deleted.`);
      return state?.last ?? 0;
    }),
  );

/** Emits the items after a sequence number, and then each new item. */
export function items$(host: Kernel, path: string, after: number): Observable<StreamItem> {
  return defer(() => {
    let seen = after;
    return lastSequence$(host, path).pipe(
      concatMap(async function* (last) {
        if (last <= seen) return;
        for await (const item of itemsAfter(host, path, seen)) {
          seen = item.sequence;
          yield item;
        }
      }),
    );
  });
}
