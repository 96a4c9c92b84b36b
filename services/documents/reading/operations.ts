import { z } from "zod";
import { filtersSchema } from "../../../domain/documents/search/filters.ts";
import { parsePlace } from "../../../domain/kernel/audit/causes.ts";
import type { Page } from "../../../projections/kernel/page.ts";
import { call, download, type Caller as KernelCaller } from "../../kernel/modules/operation.ts";
import {
  approval,
  count,
  flag,
  pageOf,
  paging,
  partitionFilter,
  path,
  requestOptions,
  sharedSecret,
  text,
  texts,
} from "../../kernel/modules/shapes.ts";
import type { Activity } from "../../workflow/approvals/activity.ts";
import type { ApprovalView, RequestOptions } from "../../workflow/approvals/approvals.ts";
import { type ErasureTarget, findErasureTarget } from "../erasure/target.ts";
import type { Caller, ContentHost, ErasureHost, IngestionHost, SearchHost } from "../host.ts";
import { reparse } from "../ingestion/reparse.ts";
import { fields, located, documentName as name } from "../shapes.ts";
import { describeDocument, describeHit, describePart, NOTHING_FOUND, placeOfHit } from "./describe.ts";
import { type DocumentsRequest, type DocumentView, getDocument, pageOfDocuments } from "./documents.ts";
import { type OriginalFile, readOriginal } from "./original.ts";
import { type PartAnswer, readPart } from "./parts.ts";
import {
  type LogHit,
  type LogSearchOptions,
  type PartHits,
  type PartSearchOptions,
  type SearchHit,
  type SearchOptions,
  searchDocuments,
  searchLogs,
  searchParts,
} from "./search.ts";
import { tableOf } from "./table.ts";

type ErasureCaller = KernelCaller<ErasureHost & Readonly<{ erasure: Activity<ErasureTarget> }>>;

const document = z.object({
  ...located,
  status: text,
  reason: text.optional(),
  messageType: text.nullable(),
  persons: z.array(z.object({ name: text, role: text })),
  organisations: texts,
  addresses: z.array(z.object({ text, kind: text })),
  fields,
  references: texts,
  dangling: texts,
  children: z.array(z.object({ name: text, sha256: text })),
  picture: z
    .object({ model: text, caption: text, labels: z.array(z.object({ name: text, confidence: z.number() })) })
    .optional(),
  text: text.optional(),
});

const filters = filtersSchema.shape;

const hit = z.object({ part: path, index: count, page: count.optional(), snippet: text, score: z.number() });

const withText = { text: flag.optional().describe("Include the document's text.") };

const limitOf = (usual: number) =>
  z.number().optional().describe(`The maximum number of results, from 1 to 1,000. Default: ${usual}.`);

/** `mesh.documents` lists, searches and reads documents. Each answer leaves out what the caller may not read. */
export const documents = {
  /** Lists the documents that are still in their containers, ordered by their nodes' paths. */
  list: call("GET /documents", {
    summary: "List documents, with their labels and fields",
    options: { partition: partitionFilter, ...withText, ...filters, ...paging },
    output: pageOf(document),
    access: "checked inside",
    method:
      (caller: Caller<ContentHost>) =>
      (request: DocumentsRequest = {}): Promise<Page<DocumentView>> =>
        pageOfDocuments(caller, request),
    command: {
      usage: "documents",
      isPersonal: true,
      // A page may hold whole texts, so the command keeps the default page size.
      call: (mesh, { limit, ...request }): Promise<Page<DocumentView>> => mesh.documents.list(request),
      print: describeDocument,
      table: (documents, { text }) => tableOf(documents, text),
      whenEmpty: "There are no documents.",
    },
  }),

  /**
   * Reads a document, given its node's path, its SHA-256, or the path of one of its files. Set `text` to include its
   * text.
   */
  get: call("GET /document", {
    summary: "Read a document",
    args: { name },
    options: withText,
    output: document,
    access: "checked inside",
    method:
      (caller: Caller<ContentHost>) =>
      (name: string, { text }: Readonly<{ text?: boolean | undefined }> = {}): Promise<DocumentView> =>
        getDocument(caller, name, text),
  }),

  /**
   * Reads a document's original file from its container. Anyone who may read the document may do so, until it is
   * erased.
   */
  original: download("GET /document/original", {
    summary: "Download a document's file",
    args: { name },
    access: "checked inside",
    method:
      (caller: Caller<IngestionHost>) =>
      async (name: string): Promise<OriginalFile> =>
        readOriginal(caller.host, caller.origin, await getDocument(caller, name)),
  }),

  /** Searches by meaning and by exact words. Returns one hit for each document, best first, and 10 hits by default. */
  search: call("GET /documents/search", {
    summary: "Search documents by meaning and by exact words",
    args: { query: text.describe("The text to search for.") },
    options: { limit: limitOf(10), partition: partitionFilter, ...filters },
    output: z.array(hit.extend(located)),
    access: "checked inside",
    method:
      (caller: Caller<SearchHost>) =>
      (query: string, options: SearchOptions = {}): Promise<readonly SearchHit[]> =>
        searchDocuments(caller, query, options),
    command: {
      usage: "search <query...>",
      isPersonal: true,
      print: (hit) => describeHit(placeOfHit(hit), hit),
      whenEmpty: NOTHING_FOUND,
    },
  }),

  /** Like `search`, but returns a hit for every matching part within `node` or `namespace`, and 20 hits by default. */
  searchParts: call("GET /parts/search", {
    summary: "Find the matching parts of documents, within a node or a namespace",
    args: { query: text.describe("The text to search for.") },
    options: {
      limit: limitOf(20),
      node: path.optional(),
      namespace: path.optional(),
      scope: z.enum(["subtree", "exact", "ancestors"]).optional(),
      ...filters,
    },
    output: z.object({ hits: z.array(hit.extend({ ...located, rank: count })), hint: text.optional() }),
    access: "checked inside",
    method:
      (caller: Caller<SearchHost>) =>
      (query: string, options: PartSearchOptions = {}): Promise<PartHits> =>
        searchParts(caller, query, options),
  }),

  /** Searches the parts of job logs by their words. A host that embeds logs also searches them by meaning. */
  searchLogs: call("GET /logs/search", {
    summary: "Find the matching parts of job logs",
    args: { query: text.describe("The text to search for.") },
    options: { limit: limitOf(20), namespace: text.optional().describe("Search only this partition or job.") },
    output: z.array(hit.extend({ job: path })),
    access: "checked inside",
    method:
      (caller: Caller<SearchHost>) =>
      (query: string, options: LogSearchOptions = {}): Promise<readonly LogHit[]> =>
        searchLogs(caller, query, options),
    command: {
      usage: "parts search-logs <query...>",
      print: (hit) => describeHit(hit.part, hit),
      whenEmpty: NOTHING_FOUND,
    },
  }),

  /** Reads one part of a document or of a job's log, counted from 0. If the index is out of range, `found` is false. */
  part: call("GET /part", {
    summary: "Read one part of a document or of a job's log",
    args: {
      node: path.describe("The path of the document or job log."),
      index: count.describe("The index of the part, counted from 0."),
    },
    output: z.object({ found: flag, index: count, total: count, text: text.optional() }),
    access: "checked inside",
    method:
      (caller: Caller<ContentHost>) =>
      (node: string, index: number): Promise<PartAnswer> =>
        readPart(caller, node, index),
    command: { usage: "parts show <node> <index>", print: describePart },
  }),

  /**
   * Parses an unreadable document again, and returns the result. `password` is a secret reference: `env:NAME` or
   * `file:PATH`.
   */
  reparse: call("POST /document/reparse", {
    summary: "Parse an unreadable document again",
    args: { name },
    options: { password: text.optional() },
    remoteArgs: { password: sharedSecret.optional() },
    output: document,
    access: "checked inside",
    isConfidential: true,
    method:
      (caller: Caller<IngestionHost>) =>
      async (name: string, { password }: { password?: string | undefined } = {}): Promise<DocumentView> => {
        const { node } = await getDocument(caller, name);
        await reparse(caller.host, caller.origin, node, password);
        return getDocument(caller, node);
      },
  }),

  /**
   * Requests the erasure of a document in its whole partition, with the attachments that only it contains. A file's
   * path or place selects all of its versions. Someone who holds Delete on them must approve.
   */
  requestErasure: call("POST /document/erasure", {
    summary: "Request the permanent erasure of a document, which needs an approval",
    args: { name },
    options: requestOptions,
    output: approval,
    access: "checked inside",
    method:
      ({ host, origin, mesh }: ErasureCaller) =>
      async (name: string, options: RequestOptions = {}): Promise<ApprovalView> => {
        const target = await findErasureTarget(host, origin, name);
        const askedBy = origin.reads && origin.cause && parsePlace(origin.cause).path;
        return mesh.approvals.request(host.erasure, askedBy ? { ...target, askedBy } : target, options);
      },
  }),
};
