import { HeddleError } from "../../domain/kernel/errors.ts";
import { refuseUnknownOptions } from "../../domain/kernel/parse-argument.ts";

export type PageRequest = Readonly<{
  /** The `next` value of the previous page. */
  after?: string | undefined;
  /** Default: 100. At most 1,000. */
  limit?: number | undefined;
}>;

/** One page of a list. Pass `next` as `after` to get the following page. The last page has no `next`. */
export type Page<Item> = Readonly<{ items: readonly Item[]; next?: string | undefined }>;

/** Up to `limit` rows whose paths come after this one. */
export type Window = Readonly<{ after: string; limit: number }>;

export const PAGE_ITEMS_MAX = 1_000;

export function checkLimit(limit: number): number {
  if (Number.isInteger(limit) && limit >= 1 && limit <= PAGE_ITEMS_MAX) return limit;
  throw new HeddleError("InvalidArgument", `A limit is a whole number from 1 to ${PAGE_ITEMS_MAX}, not ${limit}.`);
}

/** Checks the options of a handle's method. An operation's own method has its options checked automatically. */
export function checkPageRequest(request: PageRequest): PageRequest {
  refuseUnknownOptions(request, ["after", "limit"]);
  return request;
}

export async function pageOf<Item extends { path: string }>(
  { after = "", limit = 100 }: PageRequest,
  read: (window: Window) => Promise<readonly Item[]>,
): Promise<Page<Item>> {
  const rows = await read({ after, limit: checkLimit(limit) + 1 });
  const items = rows.slice(0, limit);
  return { items, next: rows.length > limit ? items.at(-1)?.path : undefined };
}

/** Every item of a listing, fetched a page at a time. */
export async function* everyItem<Item>(read: (after: string | undefined) => Promise<Page<Item>>): AsyncGenerator<Item> {
  let after: string | undefined;
  do {
    const page = await read(after);
    yield* page.items;
    after = page.next;
  } while (after !== undefined);
}

/** Fetches every item into an array. Use it only for a listing that is known to be short. */
export async function allItems<Item>(read: (after: string | undefined) => Promise<Page<Item>>): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of everyItem(read)) items.push(item);
  return items;
}
