import { from, switchMap } from "rxjs";
import { z } from "zod";
import { fingerprintOf } from "../../../domain/kernel/node/rewrites.ts";
import { ADMIN_PARTITION } from "../../../domain/kernel/path.ts";
import { parseQuery } from "../../../domain/kernel/query/parse.ts";
import { SYNCED_MATCHES_MAX } from "../../../domain/kernel/query/result.ts";
import { call, composed, hostOnly, live } from "../modules/operation.ts";
import { count, flag, json, pageOf, paging, path, text, texts } from "../modules/shapes.ts";
import { asType, typeNamed } from "../nodes/operations.ts";

const match = z.object({ path, content: json.optional() });
const misfits = z.array(z.object({ path, nodeType: text, fault: text }));

const step = z.union([text, z.object({ every: z.enum(["item", "member"]) })]);

const slice = z.object({
  query: text,
  limit: count.min(1).max(SYNCED_MATCHES_MAX + 1),
  after: texts.optional(),
  takes: z.enum(["certain", "doubtful"]).optional(),
  fields: z.array(texts).max(600).default([]).describe("The fields in doubt, each as its keys. No keys mean all text."),
  lacking: z
    .array(z.array(step).min(1).max(100))
    .max(5_000)
    .optional()
    .describe("A node is doubtful if it lacks one of these fields. Default: every node is."),
});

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
  hasSchema: call("GET /query/schema", {
    summary:
      "Tell whether the host's schema of a node type has this fingerprint. The SDK asks before it applies its own",
    args: { nodeType: text, fingerprint: count },
    output: flag,
    run: async (caller, { nodeType, fingerprint }) =>
      fingerprintOf((await typeNamed(caller, nodeType)).schema) === fingerprint,
  }),
  queryCandidates: call("POST /query/candidates", {
    summary: "Find the nodes that may match by a schema that only the caller has. The SDK judges the doubtful ones",
    args: { nodeType: text, slices: z.array(slice).min(1).max(200) },
    output: z.array(z.array(z.object({ node: match, keys: texts, isDoubtful: flag, fault: text.optional() }))),
    isRepeatable: true,
    isConfidential: true,
    async run(caller, { nodeType, slices }) {
      const type = await typeNamed(caller, nodeType);
      return caller.host.queryCandidates(
        caller.origin,
        type,
        slices.map(({ query, fields, lacking, ...rest }) => ({
          ...rest,
          query: parseQuery(query, nodeType),
          doubts: [{ nodeType, fields, lacking: lacking ?? [], paths: lacking ? [] : "all" }],
        })),
      );
    },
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
