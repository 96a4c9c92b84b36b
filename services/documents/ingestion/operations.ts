import { Observable } from "rxjs";
import { z } from "zod";
import { call, hostOnly, live } from "../../kernel/modules/operation.ts";
import { count, flag, pageOf, paging, sharedSecret, text, texts } from "../../kernel/modules/shapes.ts";
import type { IngestProgress } from "./run-to-end.ts";
import type { IngestSummary } from "./summary.ts";

const name = text.describe("The name under which a container is attached.");

const binding = z.object({ name, partition: text, state: text });

const runOptions = {
  root: text.optional(),
  pack: text.regex(/^[a-z][a-z0-9-]*$/, "From afar, name a pack that ships with Heddle, and not a folder.").optional(),
  approver: text.optional(),
  owner: text.optional(),
};

export type IngestNews = Readonly<{ progress?: IngestProgress; summary?: IngestSummary }>;

export const storage = {
  attachFolder: hostOnly(undefined as never),
  watch: hostOnly(undefined as never),
  stores: call("GET /storage/stores", {
    summary: "List the stores that the host is configured with",
    output: z.array(z.object({ name: text })),
    run: ({ mesh }) => mesh.storage.stores(),
  }),
  containers: call("GET /storage/containers", {
    summary: "List a store's containers",
    args: { store: text },
    output: texts,
    run: ({ mesh }, { store }) => mesh.storage.containers(store),
  }),
  list: call("GET /storage", {
    summary: "List what is attached",
    options: paging,
    output: pageOf(binding),
    run: ({ mesh }, page) => mesh.storage.list(page),
  }),
  attach: call("POST /storage", {
    summary: "Name a container, and give it to a partition",
    options: {
      name,
      store: text,
      container: text,
      partition: text,
      create: flag.optional(),
      credential: sharedSecret.optional(),
    },
    output: binding,
    run: ({ mesh }, attachment) => mesh.storage.attach(attachment),
  }),
  detach: call("POST /storage/detach", {
    summary: "Stop reading a container, and take its documents out of lists and search",
    args: { name },
    output: binding,
    run: ({ mesh }, { name }) => mesh.storage.detach(name),
  }),
  initialize: call("POST /storage/initialize", {
    summary: "Start a run unless one is under way",
    args: { name },
    options: runOptions,
    output: binding,
    run: ({ mesh }, { name, ...options }) => mesh.storage.initialize(name, options),
  }),
  ingest: live("POST /storage/ingest", {
    reportsProgress: true,
    summary: "Start or join a run, and follow it to its summary",
    args: { name },
    options: runOptions,
    output: z.object({
      progress: z.object({ phase: text }).optional(),
      summary: z
        .object({ files: count, documents: count, parsed: count, duplicates: count, unreadable: count })
        .optional(),
    }),
    run: ({ mesh }, { name, ...options }) =>
      new Observable<IngestNews>((subscriber) => {
        mesh.storage.ingest(name, { ...options, onProgress: (progress) => subscriber.next({ progress }) }).then(
          (summary) => {
            subscriber.next({ summary });
            subscriber.complete();
          },
          (error) => subscriber.error(error),
        );
      }),
  }),
  status: call("GET /storage/status", {
    summary: "Read how a container's last run stands",
    args: { name },
    output: binding,
    run: ({ mesh }, { name }) => mesh.storage.status(name),
  }),
  status$: live("GET /storage/status/changes", {
    summary: "Follow how a container's last run stands",
    args: { name },
    output: binding,
    run: ({ mesh }, { name }) => mesh.storage.status$(name),
  }),
  counts: call("GET /storage/counts", {
    summary: "Count a container's documents by status",
    args: { name },
    output: z.record(text, count),
    run: ({ mesh }, { name }) => mesh.storage.counts(name),
  }),
};
