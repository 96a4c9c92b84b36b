import { Observable } from "rxjs";
import { HeddleError, hasCode } from "../../domain/errors.ts";
import { mayAlter, type Query } from "../../domain/query/query.ts";
import type { SelectedNode } from "../../domain/query/selection.ts";
import type { NodeChange } from "../../projections/projection.ts";
import { pause } from "../ports/clock.ts";
import { type Inquiry, matchesOf, type QueryResult, queryOf, resultOf } from "./answer.ts";

const QUERIES_MAX = 100;
const MATCHES_MAX = 10_000;
const RETRY_DELAY_MS = 1_000;

async function wholeResult(inquiry: Inquiry, queries: readonly Query[]): Promise<QueryResult<SelectedNode>> {
  const slices = queries.map((query) => ({ query, limit: Math.min(query.limit ?? Infinity, MATCHES_MAX + 1) }));
  const result = resultOf(inquiry, slices, await matchesOf(inquiry, slices));
  if (new Set([...result.items, ...result.misfits].map(({ path }) => path)).size <= MATCHES_MAX) return result;
  throw new HeddleError("TooLarge", `A synced query holds at most ${MATCHES_MAX} nodes. Narrow it, or add limit:.`);
}

function concerns(queries: readonly Query[], { path, body, events }: NodeChange): boolean {
  // What was deleted may have had another type than what took its place.
  const nodeType = events.some(({ event }) => event.type === "NodeDeleted") ? undefined : body?.nodeType;
  return queries.some((query) => mayAlter(query, path, nodeType));
}

/**
 * Asks again whenever the read models take in a change that may matter, or rights change. Changes that come while
 * it asks are covered by one further answer. Subscribers share nothing, so no query can get another's result.
 */
export function syncedQuery(
  inquiry: Inquiry,
  texts: string | readonly string[],
): Observable<QueryResult<SelectedNode>> {
  const queries = [texts].flat().map((text) => queryOf(inquiry, text));
  if (queries.length === 0 || queries.length > QUERIES_MAX) {
    throw new HeddleError("InvalidArgument", `A synced query unites from 1 to ${QUERIES_MAX} queries.`);
  }
  const { access, readModels, clock, warn } = inquiry.host;

  return new Observable((subscriber) => {
    const unsubscribed = new AbortController();
    let isStale = false;
    let isAsking = false;
    let delivered: string | undefined;

    async function deliver(): Promise<void> {
      const result = await wholeResult(inquiry, queries);
      const [before, now] = [delivered, JSON.stringify(result)];
      delivered = now;
      if (now !== before) subscriber.next(result);
    }

    async function recover(error: unknown): Promise<void> {
      if (subscriber.closed || hasCode(error, "Closed")) return subscriber.complete();
      if (!hasCode(error, "Unavailable")) return subscriber.error(error);
      warn("A synced query could not be answered, and will be asked again", error);
      isStale = true;
      await pause(clock, RETRY_DELAY_MS, unsubscribed.signal);
    }

    async function refresh(): Promise<void> {
      isStale = true;
      if (isAsking) return;
      isAsking = true;
      while (isStale && !subscriber.closed) {
        isStale = false;
        await deliver().catch(recover);
      }
      isAsking = false;
    }

    subscriber.add(() => unsubscribed.abort());
    subscriber.add(access.changes$.subscribe({ next: refresh, complete: () => subscriber.complete() }));
    subscriber.add(
      readModels.changes$.subscribe((changes) => {
        if (changes === "unknown" || changes.some((change) => concerns(queries, change))) void refresh();
      }),
    );
    void refresh();
  });
}
