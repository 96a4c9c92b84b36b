import { z } from "zod";
import { filtersSchema } from "../../../domain/documents/search/filters.ts";
import { call, download } from "../../kernel/modules/operation.ts";
import {
  approval,
  count,
  flag,
  located,
  documentName as name,
  pageOf,
  paging,
  partition,
  path,
  requestOptions,
  sharedSecret,
  text,
  texts,
} from "../../kernel/modules/shapes.ts";

const document = z.object({
  ...located,
  status: text,
  reason: text.optional(),
  messageType: text.nullable(),
  persons: z.array(z.object({ name: text, role: text })),
  organisations: texts,
  addresses: z.array(z.object({ text, kind: text })),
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

export const documents = {
  list: call("GET /documents", {
    summary: "List documents, with their labels",
    options: { partition, text: flag.optional(), ...filters, ...paging },
    output: pageOf(document),
    run: ({ mesh }, request) => mesh.documents.list(request),
  }),
  get: call("GET /document", {
    summary: "Read a document",
    args: { name },
    options: { text: flag.optional() },
    output: document,
    run: ({ mesh }, { name, ...options }) => mesh.documents.get(name, options),
  }),
  original: download("GET /document/original", {
    summary: "Download a document's file",
    args: { name },
    run: ({ mesh }, { name }) => mesh.documents.original(name),
  }),
  search: call("GET /documents/search", {
    summary: "Find documents by meaning and by exact words",
    args: { query: text },
    options: { limit: paging.limit, partition, ...filters },
    output: z.array(hit.extend(located)),
    run: ({ mesh }, { query, ...options }) => mesh.documents.search(query, options),
  }),
  searchParts: call("GET /parts/search", {
    summary: "Find the parts of documents, in one place",
    args: { query: text },
    options: {
      limit: paging.limit,
      node: path.optional(),
      namespace: path.optional(),
      scope: z.enum(["subtree", "exact", "ancestors"]).optional(),
      ...filters,
    },
    output: z.object({ hits: z.array(hit.extend({ ...located, rank: count })), hint: text.optional() }),
    run: ({ mesh }, { query, ...options }) => mesh.documents.searchParts(query, options),
  }),
  searchLogs: call("GET /logs/search", {
    summary: "Find the parts of jobs' logs",
    args: { query: text },
    options: { limit: paging.limit, namespace: path.optional() },
    output: z.array(hit.extend({ job: path })),
    run: ({ mesh }, { query, ...options }) => mesh.documents.searchLogs(query, options),
  }),
  part: call("GET /part", {
    summary: "Read one part of a document or of a job's log",
    args: { node: path, index: count },
    output: z.object({ found: flag, index: count, total: count, text: text.optional() }),
    run: ({ mesh }, { node, index }) => mesh.documents.part(node, index),
  }),
  reparse: call("POST /document/reparse", {
    summary: "Parse a document again that could not be read",
    args: { name },
    options: { password: sharedSecret.optional() },
    output: document,
    isConfidential: true,
    run: ({ mesh }, { name, ...options }) => mesh.documents.reparse(name, options),
  }),
  requestErasure: call("POST /document/erasure", {
    summary: "Ask for a document to be erased",
    args: { name },
    options: requestOptions,
    output: approval,
    run: ({ mesh }, { name, ...options }) => mesh.documents.requestErasure(name, options),
  }),
};
