import { map } from "rxjs";
import { isObject } from "../../domain/json.ts";
import { conform, type NodeType } from "../../domain/node/node-type.ts";
import type { SelectedNode } from "../../domain/query/selection.ts";
import type { PageRequest } from "../../projections/page.ts";
import type { QueryResult } from "../../services/queries/answer.ts";
import { mesh } from "../http/operations/mesh.ts";
import type { MeshApi } from "./mesh-api.ts";
import type { Wire } from "./wire.ts";

/** The host may not know the type, so content is checked here too. */
function conformed<Result extends QueryResult<SelectedNode>>(type: NodeType | undefined, result: Result): Result {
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

const isTyped = (given: readonly unknown[]): given is [NodeType, ...unknown[]] => isObject(given[0]);

export function remoteQueries(wire: Wire): Pick<MeshApi, "query" | "syncedQuery"> {
  async function query(...given: [NodeType, string, PageRequest?] | [string, PageRequest?]) {
    const [type, text, page] = isTyped(given) ? given : [undefined, ...given];
    return conformed(type, await wire.call(mesh.query, [text, type?.name, page]));
  }

  function syncedQuery(...given: [NodeType, string | readonly string[]] | [string | readonly string[]]) {
    const [type, texts] = isTyped(given) ? given : [undefined, ...given];
    return wire.follow(mesh.syncedQuery, [[texts].flat(), type?.name]).pipe(map((result) => conformed(type, result)));
  }

  // What a query's text selects is known only to the overloads.
  return { query, syncedQuery } as Pick<MeshApi, "query" | "syncedQuery">;
}
