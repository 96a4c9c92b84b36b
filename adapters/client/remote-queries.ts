import { defer, map, type Observable, switchMap } from "rxjs";
import { isObject } from "../../domain/kernel/json.ts";
import { conform, type NodeType } from "../../domain/kernel/node/node-type.ts";
import { rewritesOf } from "../../domain/kernel/node/rewrites.ts";
import type { QueryResult } from "../../domain/kernel/query/result.ts";
import type { SelectedNode } from "../../domain/kernel/query/selection.ts";
import type { PageRequest } from "../../projections/kernel/page.ts";
import type { QueryPage } from "../../services/kernel/queries/paged.ts";
import type { MeshApi } from "./mesh-api.ts";
import { OwnQueries } from "./own-queries.ts";
import { hostShares } from "./shared-schema.ts";
import type { Wire } from "./wire.ts";

type Result = QueryResult<SelectedNode>;

/** The host may not know the type, so content is checked here too. */
function conformed<Found extends Result>(type: NodeType | undefined, result: Found): Found {
  if (!type) return result;
  const misfits = [...result.misfits];
  const items = result.items.flatMap((item) => {
    if (item.content === undefined) return [item];
    const checked = conform(type, item.content);
    if ("content" in checked) return [{ ...item, content: checked.content }];
    misfits.push({ path: item.path, nodeType: type.name, ...checked });
    return [];
  });
  return { ...result, items, misfits };
}

const rewrites = (type: NodeType | undefined): type is NodeType => !!type && rewritesOf(type.schema).length > 0;

const isTyped = (given: readonly unknown[]): given is [NodeType, ...unknown[]] => isObject(given[0]);

export function remoteQueries(wire: Wire): Pick<MeshApi, "query" | "syncedQuery"> {
  /** The types whose schema the host did not have when it was last asked. */
  const unshared = new WeakSet<NodeType>();

  async function query(...given: [NodeType, string, PageRequest?] | [string, PageRequest?]) {
    const [type, text, page] = isTyped(given) ? given : [undefined, ...given];
    const askHost = () => wire.call<QueryPage<SelectedNode>>("mesh.query", [text, type?.name, page]);
    if (!rewrites(type)) return conformed(type, await askHost());
    const own = new OwnQueries(wire, type, [text]);
    const answerHere = () => own.page(page);
    if (own.needSchema && unshared.has(type)) return answerHere();
    // The two calls travel in one request.
    const [isShared, answer] = await Promise.all([hostShares(wire, type), askHost()]);
    if (isShared) return answer;
    unshared.add(type);
    return own.needSchema ? answerHere() : conformed(type, answer);
  }

  function syncedQuery(
    ...given: [NodeType, string | readonly string[]] | [string | readonly string[]]
  ): Observable<Result> {
    const [type, text] = isTyped(given) ? given : [undefined, ...given];
    const texts = [text].flat();
    const hosts$ = wire.follow<Result>("mesh.syncedQuery", [texts, type?.name]);
    const checked$ = hosts$.pipe(map((result) => conformed(type, result)));
    if (!rewrites(type)) return checked$;
    // If the host does not answer, the client evaluates the query, which is correct whatever schema the host has.
    return defer(() => hostShares(wire, type).catch(() => false)).pipe(
      switchMap((isShared) => {
        if (isShared) return hosts$;
        const own = new OwnQueries(wire, type, texts);
        return own.needSchema ? own.synced() : checked$;
      }),
    );
  }

  // Only the overloads can infer the result type from the text of a query.
  return { query, syncedQuery } as Pick<MeshApi, "query" | "syncedQuery">;
}
