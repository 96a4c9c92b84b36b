import { z } from "zod";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { fnv } from "../../../domain/kernel/fnv.ts";
import type { Query } from "../../../domain/kernel/query/query.ts";
import { type Find, type QueryResult, resultOf } from "../../../domain/kernel/query/result.ts";
import type { SelectedNode } from "../../../domain/kernel/query/selection.ts";
import {
  checkLimit,
  checkPageRequest,
  PAGE_ITEMS_MAX,
  type Page,
  type PageRequest,
} from "../../../projections/kernel/page.ts";

// The client also uses this code when only it has the schema, so nothing here may depend on Node.

/** One page of the nodes that match a query. Pass `next` as `after` to get the following page. */
export type QueryPage<Item> = Page<Item> & QueryResult<Item>;

/** Resumes by the sort keys of the last match, so that writes between two pages neither repeat nor skip the others. */
const cursorSchema = z.object({ query: z.int(), given: z.int().min(0), keys: z.array(z.string()).optional() });
type Cursor = z.infer<typeof cursorSchema>;

const encode = (cursor: Cursor): string =>
  btoa(String.fromCharCode(...new TextEncoder().encode(JSON.stringify(cursor))))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

function decode(text: string): Cursor {
  const bytes = Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
  return cursorSchema.parse(JSON.parse(new TextDecoder().decode(bytes)));
}

function cursorOf(after: string | undefined, query: Query): Cursor {
  const fingerprint = fnv(JSON.stringify(query));
  if (after === undefined) return { query: fingerprint, given: 0 };
  try {
    const cursor = decode(after);
    if (cursor.query === fingerprint && cursor.given < (query.limit ?? Infinity)) return cursor;
  } catch {
    // Reported below, like a cursor of another query.
  }
  throw new HeddleError("InvalidArgument", "`after` must be the `next` value of an earlier page of the same query.");
}

export async function queryPage(find: Find, query: Query, request: PageRequest = {}): Promise<QueryPage<SelectedNode>> {
  checkPageRequest(request);
  const cursor = cursorOf(request.after, query);
  const left = (query.limit ?? Infinity) - cursor.given;
  const size = checkLimit(request.limit ?? Math.min(query.limit ?? 100, PAGE_ITEMS_MAX));
  const [matches = []] = await find([{ query, limit: Math.min(size + 1, left), after: cursor.keys }]);
  const last = matches.length > size ? matches[size - 1] : undefined;
  const next = last && encode({ ...cursor, given: cursor.given + size, keys: [...last.keys] });
  return { ...resultOf([query], [matches.slice(0, size)]), next };
}
