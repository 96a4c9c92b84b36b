import { concatMap, defer, distinctUntilChanged, map, type Observable } from "rxjs";
import { durableItems, type ItemAppended } from "../../domain/durable-stream/items.ts";
import type { Json } from "../../domain/json.ts";
import type { Host } from "../host.ts";
import type { StoredRecord } from "../ports/event-log.ts";
import { decode, readStream, streamOf } from "../streams/records.ts";

export type StreamItem<Value = Json> = Readonly<{
  /** From 1, without gaps. */
  sequence: number;
  value: Value;
  key?: string | undefined;
  /** Who appended it, and when. */
  actor: string;
  at: string;
}>;

function itemOf(record: StoredRecord): StreamItem {
  const { event, envelope } = decode<ItemAppended>(record);
  return { sequence: event.sequence, value: event.value, key: event.key, actor: envelope.actor, at: envelope.at };
}

export async function readItems({ log }: Host, path: string, after: number, limit: number): Promise<StreamItem[]> {
  return (await log.read(streamOf(durableItems.category, path), after, limit)).map(itemOf);
}

export async function* itemsAfter({ log }: Host, path: string, after: number): AsyncGenerator<StreamItem> {
  for await (const record of readStream(log, streamOf(durableItems.category, path), after)) yield itemOf(record);
}

export const lastSequence$ = ({ feed }: Host, path: string): Observable<number> =>
  feed.heads$(durableItems, path).pipe(
    map(({ state }) => state?.last ?? 0),
    distinctUntilChanged(),
  );

/** What is there after a sequence number, and then each new item. */
export function items$(host: Host, path: string, after: number): Observable<StreamItem> {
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
