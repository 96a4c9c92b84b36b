import type { Observable } from "rxjs";
import { z } from "zod";
import { entry } from "../audit/entries.ts";
import { call, composed, live } from "../modules/operation.ts";
import { paging, text } from "../modules/shapes.ts";
import { type ChangesPage, type ChangesRequest, type Follow, followWith } from "./follow.ts";
import { firstPage, pages$, type Reader } from "./pages.ts";

const names = z.array(text.min(1)).min(1).readonly().optional();

const options = {
  after: text.optional().describe("Continue after this cursor of an event or a page. Default: the start of the log."),
  path: text.optional().describe("Only the events of this node and of those below it."),
  types: names.describe("Only events of these types."),
  nodeTypes: names.describe("Only the events of nodes of these types."),
  limit: paging.limit,
};

const page = z.object({
  items: z.array(entry.extend({ nodeType: text, cursor: text })),
  cursor: text.describe("Pass this as `after` to continue, now or later."),
  next: text.optional().describe("Equal to the cursor, but absent at the end of the log."),
});

/** `mesh.changes`. */
export const changes = {
  /** Returns one page of the events that the caller may read, in the order of the log. */
  list: call("GET /changes", {
    summary: "List the events that the caller may read, in the order of the log",
    options,
    output: page,
    access: "checked inside",
    method:
      (reader: Reader) =>
      (request: ChangesRequest = {}): Promise<ChangesPage> =>
        firstPage(reader, request),
  }),

  /** Emits pages as events arrive, without waiting for the subscriber. To set the pace yourself, use `follow`. */
  pages$: live("GET /changes/live", {
    summary: "Follow the events that the caller may read, a page at a time",
    options,
    output: page,
    position: "cursor",
    access: "checked inside",
    method:
      (reader: Reader) =>
      (request: ChangesRequest = {}): Observable<ChangesPage> =>
        pages$(reader, request),
  }),

  /**
   * Yields page after page, and waits for new events at the end of the log. A page is read only when the loop asks for
   * it. The loop ends when `signal` aborts or the mesh is closed.
   */
  follow: composed<Follow>(
    ({ mesh }): Follow =>
      (request) =>
        followWith(mesh.changes)(request),
  ),
};
