import { Observable } from "rxjs";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { isWithin, parsePath } from "../../../domain/kernel/path.ts";
import { checkLimit } from "../../../projections/kernel/page.ts";
import { recordAsking, spansAround } from "../access/asking.ts";
import { entryOf, isShown } from "../audit/entries.ts";
import type { Kernel } from "../kernel.ts";
import type { Caller } from "../modules/operation.ts";
import type { StoredRecord } from "../ports/event-log.ts";
import { decode, EVERY_STREAM, isPermanent, pathOf } from "../streams/records.ts";
import { type Cursors, cursorAt, formatCursor, parseCursor } from "./cursors.ts";
import type { ChangedEvent, ChangesPage, ChangesRequest } from "./follow.ts";

export type Reader = Caller<Kernel & Readonly<{ cursors: Cursors }>>;

/** A page ends after examining this many events, so that every call is short and makes progress. */
const EXAMINED_MAX = 10_000;
const PAGE_CHARACTERS_MAX = 4_000_000;

/** Only an event's module knows which parts of it a reader may see, and skipping it would leave a gap in their copy. */
const lacksModule = (path: string) =>
  new HeddleError(
    "Unavailable",
    `This host lacks the module that wrote ${path}, so it cannot list that node's events. ` +
      "Load the module, or choose a path or event types that leave the node out.",
  );

/**
 * Selects the requested events that the caller may read. Filters run first, because each access check adds to a job's
 * read record.
 */
function pickerFor(reader: Reader, { path: given, types, nodeTypes }: ChangesRequest) {
  const { host, origin } = reader;
  const root = given === undefined ? undefined : parsePath(given);
  return async (record: StoredRecord, verdicts: Map<string, boolean>) => {
    const path = pathOf(record.stream);
    if ((types && !types.includes(record.type)) || (root && !isWithin(path, root))) return undefined;
    if (verdicts.get(path) === false || !host.kinds.isPublished(path)) return undefined;
    if (!host.kinds.ofStream(record.stream)) {
      if (await host.access.allows(origin, "Read", path)) throw lacksModule(path);
      return undefined;
    }
    const recorded = decode(record);
    const nodeType = host.kinds.nodeTypeOf(recorded);
    if (nodeTypes && !nodeTypes.includes(nodeType)) return undefined;
    if (!verdicts.has(path)) verdicts.set(path, await host.access.allows(origin, "Read", path));
    if (!verdicts.get(path) || !(await isShown(reader, recorded))) return undefined;
    return { ...(await entryOf(reader, recorded)), nodeType };
  };
}

/** Yields stored events and then new ones. `idle` says whether to yield an empty page if there are none at first. */
async function* pagesOf(
  reader: Reader,
  request: ChangesRequest,
  idle: "answer" | "wait",
  signal: AbortSignal,
): AsyncGenerator<ChangesPage> {
  const { log, kinds, access, streams, cursors } = reader.host;
  const limit = checkLimit(request.limit ?? 100);
  const pick = pickerFor(reader, request);
  let cursor = parseCursor(request.after);
  let page = { items: [] as ChangedEvent[], examined: 0, characters: 0 };
  let passed: StoredRecord | undefined;
  let owesAnswer = idle === "answer";

  function endPage(hasMore: boolean): ChangesPage {
    if (passed) cursor = cursors.past(cursor, passed);
    const [{ items }, text] = [page, formatCursor(cursor)];
    page = { items: [], examined: 0, characters: 0 };
    owesAnswer = hasMore;
    return { items, cursor: text, next: hasMore ? text : undefined };
  }

  const after = await cursors.locate(cursor);
  const root = request.path === undefined ? undefined : parsePath(request.path);
  await recordAsking(reader, { spans: spansAround(root), nodeTypes: request.nodeTypes });
  for await (const { records: all, caughtUp } of log.follow({ prefixes: EVERY_STREAM, after, signal })) {
    const records = all.filter((record) => isPermanent(kinds, record));
    // An event written after a revocation must not be checked against the earlier rules.
    await access.keepUpWith(records);
    const [last, verdicts] = [records.at(-1), new Map<string, boolean>()];
    const lastKnown = records.findLast(({ stream }) => kinds.ofStream(stream));
    // Access checks that use the read models, and the consumer's next queries, must see at least these events.
    if (lastKnown) streams.saw(lastKnown.position);
    for (const record of records) {
      const shown = await pick(record, verdicts);
      passed = shown ? undefined : record;
      if (shown) {
        cursor = cursorAt(record);
        page.items.push({ ...shown, cursor: formatCursor(cursor) });
        page.characters += record.data.length;
      }
      if (++page.examined < EXAMINED_MAX && page.items.length < limit && page.characters < PAGE_CHARACTERS_MAX)
        continue;
      yield endPage(!caughtUp || record !== last);
      if (signal.aborted) return;
      verdicts.clear();
    }
    if (caughtUp && (owesAnswer || page.items.length > 0)) yield endPage(false);
  }
}

export async function firstPage(reader: Reader, request: ChangesRequest): Promise<ChangesPage> {
  for await (const page of pagesOf(reader, request, "answer", new AbortController().signal)) return page;
  throw new HeddleError("Closed", "The mesh has been closed.");
}

/** Emits pages until the host closes. */
export const pages$ = (reader: Reader, request: ChangesRequest): Observable<ChangesPage> =>
  new Observable((subscriber) => {
    const left = new AbortController();
    async function deliver() {
      for await (const page of pagesOf(reader, request, "wait", left.signal)) subscriber.next(page);
      subscriber.complete();
    }
    deliver().catch((error) => subscriber.error(error));
    return () => left.abort();
  });
