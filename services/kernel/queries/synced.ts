import { concatMap, endWith, filter, ignoreElements, merge, type Observable, of, takeUntil } from "rxjs";
import { parseQuery } from "../../../domain/kernel/query/parse.ts";
import { mayAlter, mayFindType, type Query } from "../../../domain/kernel/query/query.ts";
import { checkUnion, type QueryResult, wholeResult } from "../../../domain/kernel/query/result.ts";
import type { SelectedNode } from "../../../domain/kernel/query/selection.ts";
import type { NodeChange } from "../../../projections/kernel/projection.ts";
import { pause } from "../ports/clock.ts";
import { finderFor, type Inquiry } from "./answer.ts";
import { answers$, RETRY_DELAY_MS } from "./refreshing.ts";

function concerns(queries: readonly Query[], { path, body, events }: NodeChange): boolean {
  // A deleted node may have had a different type than the node that replaced it.
  const nodeType = events.some(({ event }) => event.type === "NodeDeleted") ? undefined : body?.nodeType;
  return queries.some((query) => mayAlter(query, path, nodeType));
}

/**
 * Reruns the queries whenever a relevant change is projected, or rights or a dynamic type change. Subscribers share
 * nothing, so no query can get another's result.
 */
export function syncedQuery(
  inquiry: Inquiry,
  texts: string | readonly string[],
): Observable<QueryResult<SelectedNode>> {
  const queries = [texts].flat().map((text) => parseQuery(text, inquiry.type?.name));
  checkUnion(queries);
  const { access, readModels, nodeTypes, clock, warn } = inquiry.host;
  const changes$ = merge(
    access.changes$,
    readModels.changes$.pipe(
      concatMap(
        async (changes) =>
          changes === "unknown" ||
          changes.some((one) => concerns(queries, one)) ||
          access.places.shiftsRights(inquiry.origin, changes),
      ),
      filter(Boolean),
    ),
    nodeTypes.changes$.pipe(filter((nodeType) => queries.some((query) => mayFindType(query, nodeType)))),
    of("start"),
  ).pipe(takeUntil(access.changes$.pipe(ignoreElements(), endWith("closed"))));
  return answers$(
    changes$,
    () => wholeResult(finderFor(inquiry), queries),
    (signal, error) => {
      warn("A synced query could not be answered, and will be asked again", error);
      return pause(clock, RETRY_DELAY_MS, signal);
    },
  );
}
