import { hash } from "node:crypto";
import { z } from "zod";
import { HeddleError } from "../../domain/errors.ts";
import type { Query } from "../../domain/query/query.ts";
import type { SelectedNode } from "../../domain/query/selection.ts";
import { checkLimit, PAGE_ITEMS_MAX, type Page, type PageRequest } from "../../projections/page.ts";
import { type Inquiry, matchesOf, type QueryResult, queryOf, resultOf } from "./answer.ts";

export type QueryPage<Item> = Page<Item> & QueryResult<Item>;

/** Resumes by the sort keys of the last match, so that writes between two pages neither repeat nor skip the others. */
const cursorSchema = z.object({ query: z.string(), given: z.int().min(0), keys: z.array(z.string()).optional() });
type Cursor = z.infer<typeof cursorSchema>;

const fingerprintOf = (query: Query): string => hash("sha256", JSON.stringify(query), "base64url").slice(0, 8);

function cursorOf(after: string | undefined, query: Query): Cursor {
  if (after === undefined) return { query: fingerprintOf(query), given: 0 };
  try {
    const cursor = cursorSchema.parse(JSON.parse(Buffer.from(after, "base64url").toString()));
    if (cursor.query === fingerprintOf(query) && cursor.given < (query.limit ?? Infinity)) return cursor;
  } catch {
    // Reported below, like a cursor of another query.
  }
  throw new HeddleError("InvalidArgument", "`after` takes the `next` of an earlier page of the same query.");
}

export async function queryPage(
  inquiry: Inquiry,
  text: string,
  request: PageRequest = {},
): Promise<QueryPage<SelectedNode>> {
  const query = queryOf(inquiry, text);
  const cursor = cursorOf(request.after, query);
  const left = (query.limit ?? Infinity) - cursor.given;
  const size = checkLimit(request.limit ?? Math.min(query.limit ?? 100, PAGE_ITEMS_MAX));
  const slices = [{ query, limit: Math.min(size + 1, left), after: cursor.keys }];
  const rows = await matchesOf(inquiry, slices);
  const last = rows.length > size ? rows[size - 1] : undefined;
  const next = last && JSON.stringify({ ...cursor, given: cursor.given + size, keys: last.keys });
  return { ...resultOf(inquiry, slices, rows.slice(0, size)), next: next && Buffer.from(next).toString("base64url") };
}
