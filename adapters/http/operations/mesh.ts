import { from, switchMap } from "rxjs";
import { z } from "zod";
import { ADMIN_PARTITION } from "../../../domain/path.ts";
import { asType, typeNamed } from "./nodes.ts";
import { call, composed, hostOnly, live } from "./operation.ts";
import { flag, json, pageOf, paging, path, text, texts } from "./shapes.ts";

const match = z.object({ path, content: json.optional() });
const misfits = z.array(z.object({ path, nodeType: text, fault: text }));

/** The methods of the mesh itself. */
export const mesh = {
  node: composed,
  durableStream: composed,
  ingest: hostOnly,
  query: call("GET /query", {
    summary: "Find the readable nodes that match a query",
    args: { query: text, nodeType: asType },
    options: paging,
    output: pageOf(match).extend({ misfits }),
    run: async (caller, { query, nodeType, ...page }) =>
      nodeType === undefined
        ? caller.mesh.query(query, page)
        : caller.mesh.query(await typeNamed(caller, nodeType), query, page),
  }),
  syncedQuery: live("GET /query/changes", {
    summary: "Follow all that any of several queries finds",
    args: { queries: texts, nodeType: asType },
    output: z.object({ items: z.array(match), misfits }),
    run: (caller, { queries, nodeType }) =>
      nodeType === undefined
        ? caller.mesh.syncedQuery(queries)
        : from(typeNamed(caller, nodeType)).pipe(switchMap((type) => caller.mesh.syncedQuery(type, queries))),
  }),
  logon: call("POST /logon", {
    summary: "Run the caller's logon actions",
    output: z.object({ status: text, actions: z.array(json) }),
    isRepeatable: true,
    run: ({ mesh }) => mesh.logon(),
  }),
  whoami: call("GET /me", {
    summary: "Tell who the caller is",
    output: z.object({ id: text, name: text, isGlobalAdmin: flag }),
    run: async ({ host: { access }, origin }) => ({
      id: origin.actor,
      name: (await access.rules()).identity(origin.actor)?.name ?? origin.actor,
      isGlobalAdmin: await access.allows(origin, "All", ADMIN_PARTITION),
    }),
  }),
};
