import { firstValueFrom, fromEvent, NEVER, type Observable, takeUntil } from "rxjs";
import type { HistoryEntry } from "../audit/entries.ts";

/** Selects which events to read, and where to start. */
export type ChangesRequest = Readonly<{
  /** The cursor of an event or of a page. Default: the start of the log. */
  after?: string | undefined;
  /** Only the events of this node and of those below it. */
  path?: string | undefined;
  /** Only events of these types, such as `NodeCreated`. */
  types?: readonly string[] | undefined;
  /** Only the events of nodes of these types, such as `Job` or the name of one of yours. */
  nodeTypes?: readonly string[] | undefined;
  /** The most events on a page. Default: 100. At most 1,000. */
  limit?: number | undefined;
}>;

/** An event as its node's history shows it, with a cursor for continuing after it. */
export type ChangedEvent = HistoryEntry & Readonly<{ nodeType: string; cursor: string }>;

/** One page of events, with the cursor from which to continue. */
export type ChangesPage = Readonly<{
  /** The events. After a long run of filtered or unreadable events, this can be empty even though more follow. */
  items: readonly ChangedEvent[];
  /** Pass this as `after` to continue, now or later. */
  cursor: string;
  /** Equal to `cursor`, but absent once the page has reached the end of the log. */
  next?: string | undefined;
}>;

type Pages = Readonly<{
  list(request: ChangesRequest): Promise<ChangesPage>;
  pages$(request: ChangesRequest): Observable<ChangesPage>;
}>;

export type Follow = (
  request?: ChangesRequest & Readonly<{ signal?: AbortSignal | undefined }>,
) => AsyncGenerator<ChangesPage, void>;

/** Builds `follow` for embedded and remote meshes. It requests a page only after the loop has handled the last one. */
export const followWith = (changes: Pages): Follow =>
  async function* follow({ signal, ...filter } = {}) {
    const aborted$ = signal ? fromEvent(signal, "abort") : NEVER;
    for (let after = filter.after, hasBacklog = true; !signal?.aborted; ) {
      const page: ChangesPage | undefined = hasBacklog
        ? await changes.list({ ...filter, after })
        : await firstValueFrom(changes.pages$({ ...filter, after }).pipe(takeUntil(aborted$)), {
            defaultValue: undefined,
          });
      if (!page || signal?.aborted) return;
      const isNews = !hasBacklog || page.items.length > 0 || page.next !== undefined;
      after = page.cursor;
      hasBacklog = page.next !== undefined;
      if (isNews) yield page;
    }
  };
