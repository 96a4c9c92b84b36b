import { from, type Observable, switchMap } from "rxjs";
import { z } from "zod";
import { isObject } from "../../../domain/kernel/json.ts";
import type { NodeType } from "../../../domain/kernel/node/node-type.ts";
import { fingerprintOf } from "../../../domain/kernel/node/rewrites.ts";
import { ADMIN_PARTITION } from "../../../domain/kernel/path.ts";
import { parseQuery } from "../../../domain/kernel/query/parse.ts";
import { type QueryResult, SYNCED_MATCHES_MAX } from "../../../domain/kernel/query/result.ts";
import type { Found } from "../../../domain/kernel/query/selection.ts";
import type { PageRequest } from "../../../projections/kernel/page.ts";
import { type Caller, call, live } from "../modules/operation.ts";
import { count, flag, json, pageOf, paging, path, text, texts } from "../modules/shapes.ts";
import { asType, typeNamed } from "../nodes/operations.ts";
import { candidatesOf, finderFor } from "./answer.ts";
import { type QueryPage, queryPage } from "./paged.ts";
import { syncedQuery } from "./synced.ts";

const match = z.object({ path, content: json.optional() });
const misfits = z.array(z.object({ path, nodeType: text, fault: text }));

const step = z.union([text, z.object({ every: z.enum(["item", "member"]) })]);

const slice = z.object({
  query: text,
  limit: count.min(1).max(SYNCED_MATCHES_MAX + 1),
  after: texts.optional(),
  takes: z.enum(["certain", "doubtful"]).optional(),
  fields: z
    .array(texts)
    .max(600)
    .default([])
    .describe(
      "The fields whose values the caller's schema may change, each as a list of keys. An empty list stands for all text.",
    ),
  lacking: z
    .array(z.array(step).min(1).max(100))
    .max(5_000)
    .optional()
    .describe(
      "A node is doubtful, and the caller must check it, if it lacks one of these fields. Default: every node is doubtful.",
    ),
});

export interface Query {
  <Content, Text extends string>(
    type: NodeType<Content, unknown>,
    text: Text,
    page?: PageRequest,
  ): Promise<QueryPage<Found<Content, Text>>>;
  <Text extends string>(text: Text, page?: PageRequest): Promise<QueryPage<Found<unknown, Text>>>;
}

export interface SyncedQuery {
  <Content, Text extends string>(
    type: NodeType<Content, unknown>,
    texts: Text | readonly Text[],
  ): Observable<QueryResult<Found<Content, Text>>>;
  <Text extends string>(texts: Text | readonly Text[]): Observable<QueryResult<Found<unknown, Text>>>;
}

const isTyped = (given: readonly unknown[]): given is [NodeType, ...unknown[]] => isObject(given[0]);

const pageFor = async ({ host, origin }: Caller, type: NodeType | undefined, text: string, page?: PageRequest) =>
  queryPage(finderFor({ host, origin, type }), parseQuery(text, type?.name), page);

/** The methods of the mesh itself. */
export const mesh = {
  /** One page of the readable nodes that match. With a type, only nodes of that type match, and content is checked. */
  query: call("GET /query", {
    summary: "Find the readable nodes that match a query",
    args: { query: text, nodeType: asType },
    options: paging,
    output: pageOf(match).extend({ misfits }),
    access: "checked inside",
    isOverloaded: true,
    method: (caller) =>
      ((...given: [NodeType, string, PageRequest?] | [string, PageRequest?]) =>
        isTyped(given) ? pageFor(caller, ...given) : pageFor(caller, undefined, ...given)) as Query,
    run: async (caller, { query, nodeType, ...page }) =>
      pageFor(caller, nodeType === undefined ? undefined : await typeNamed(caller, nodeType), query, page),
  }),
  hasSchema: call("GET /query/schema", {
    summary: "Check whether the host's schema for a node type has this fingerprint; used by the SDK",
    args: { nodeType: text, fingerprint: count },
    output: flag,
    run: async (caller, { nodeType, fingerprint }) =>
      fingerprintOf((await typeNamed(caller, nodeType)).schema) === fingerprint,
  }),
  queryCandidates: call("POST /query/candidates", {
    summary: "Find the nodes that may match a query under a schema that only the caller has; used by the SDK",
    args: { nodeType: text, slices: z.array(slice).min(1).max(200) },
    output: z.array(z.array(z.object({ node: match, keys: texts, isDoubtful: flag, fault: text.optional() }))),
    isRepeatable: true,
    isConfidential: true,
    async run(caller, { nodeType, slices }) {
      const type = await typeNamed(caller, nodeType);
      return candidatesOf(
        { ...caller, type },
        slices.map(({ query, fields, lacking, ...rest }) => ({
          ...rest,
          query: parseQuery(query, nodeType),
          doubts: [{ nodeType, fields, lacking: lacking ?? [], paths: lacking ? [] : "all" }],
        })),
      );
    },
  }),
  /** Emits the combined results of one or more queries, first when all have answered and then whenever they change. */
  syncedQuery: live("GET /query/changes", {
    summary: "Follow the combined results of several queries",
    args: { queries: texts, nodeType: asType },
    output: z.object({ items: z.array(match), misfits }),
    access: "checked inside",
    isOverloaded: true,
    method: ({ host, origin }) =>
      ((...given: [NodeType, string | readonly string[]] | [string | readonly string[]]) => {
        const [type, texts] = isTyped(given) ? given : [undefined, ...given];
        return syncedQuery({ host, origin, type }, texts);
      }) as SyncedQuery,
    run: (caller, { queries, nodeType }) =>
      nodeType === undefined
        ? syncedQuery({ ...caller, type: undefined }, queries)
        : from(typeNamed(caller, nodeType)).pipe(switchMap((type) => syncedQuery({ ...caller, type }, queries))),
  }),
  whoami: call("GET /me", {
    summary: "Read the caller's identity",
    output: z.object({ id: text, name: text, isGlobalAdmin: flag }),
    run: async ({ host: { access }, origin }) => ({
      id: origin.actor,
      name: (await access.rules()).identity(origin.actor)?.name ?? origin.actor,
      isGlobalAdmin: await access.allows(origin, "All", ADMIN_PARTITION),
    }),
  }),
};
