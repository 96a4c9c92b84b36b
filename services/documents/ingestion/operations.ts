import { Observable } from "rxjs";
import { z } from "zod";
import { collectionPath } from "../../../domain/documents/document/document.ts";
import { ADMIN_PARTITION, parseSegment } from "../../../domain/kernel/path.ts";
import { countByStatus } from "../../../projections/documents/run-queries.ts";
import type { Page, PageRequest } from "../../../projections/kernel/page.ts";
import { type Caller, call, hostOnly, live } from "../../kernel/modules/operation.ts";
import { count, pageOf, paging, sharedSecret, text, texts } from "../../kernel/modules/shapes.ts";
import type { IngestionHost, StoresHost } from "../host.ts";
import type { StoreSummary } from "../ports/storage.ts";
import {
  type AttachedFolder,
  type Attachment,
  attachContainer,
  attachFolder,
  attachment,
  type FolderOptions,
} from "./attach.ts";
import { type BindingStatus, describeBinding, status$, statusOf } from "./binding-status.ts";
import { detach } from "./detach.ts";
import type { IngestProgress } from "./run-to-end.ts";
import { type IngestOptions, ingest, type RunOptions, startRuns, watch } from "./start-run.ts";
import type { IngestSummary } from "./summary.ts";

const name = text.describe("The name under which the container is attached.");

const binding = z.object({ name, partition: text, state: text });

const runInput = {
  args: { name },
  options: { root: text.optional(), pack: text.optional(), approver: text.optional(), owner: text.optional() },
  remoteArgs: {
    pack: text
      .regex(/^[a-z][a-z0-9-]*$/, "A remote caller must name a pack that ships with Heddle, not a folder.")
      .optional(),
  },
};

const globalAdmin = () => ["All", ADMIN_PARTITION] as const;

/**
 * `mesh.storage` attaches and ingests containers. It is for global admins, and gives them no rights in the partition.
 */
export const storage = {
  /** Lists the stores that the host is configured with. */
  stores: call("GET /storage/stores", {
    summary: "List the stores that the host is configured with",
    output: z.array(z.object({ name: text })),
    access: globalAdmin,
    method:
      ({ host }: Caller<StoresHost>) =>
      async (): Promise<readonly StoreSummary[]> =>
        host.storage.stores(),
  }),

  /** Lists the names of a store's containers. */
  containers: call("GET /storage/containers", {
    summary: "List a store's containers",
    args: { store: text },
    output: texts,
    access: globalAdmin,
    method:
      ({ host }: Caller<StoresHost>) =>
      (store: string): Promise<readonly string[]> =>
        host.storage.containers(store),
  }),

  /** Lists the attached containers, each with the status of its last run. */
  list: call("GET /storage", {
    summary: "List the attached containers",
    options: paging,
    output: pageOf(binding),
    access: "checked inside",
    method:
      (caller) =>
      async (request: PageRequest = {}): Promise<Page<BindingStatus>> => {
        const { items, next } = await caller.mesh.query(
          `namespace:${ADMIN_PARTITION}/Storage -detachment:finished`,
          request,
        );
        return { items: await Promise.all(items.map(({ id }) => statusOf(caller, id))), next };
      },
    command: { usage: "storage list", print: describeBinding, whenEmpty: "Nothing is attached." },
  }),

  /**
   * Attaches a store's container to a partition under a name. Nothing is read until you call `initialize` or `ingest`.
   */
  attach: call("POST /storage", {
    summary: "Attach a container to a partition under a name",
    options: attachment.shape,
    remoteArgs: { credential: sharedSecret.optional() },
    output: binding,
    access: globalAdmin,
    method:
      (caller: Caller<StoresHost>) =>
      async (request: Attachment): Promise<BindingStatus> => {
        await attachContainer(caller, request);
        return statusOf(caller, request.name);
      },
    command: { usage: "storage attach <name> <store> <container>", print: describeBinding },
  }),

  /**
   * Attaches a folder of the host's file system. If the caller has the right to, it also grants the ingest service the
   * roles that it needs. A folder inside an attached folder becomes a root of that binding.
   */
  attachFolder: hostOnly(
    (caller: Caller<IngestionHost>) =>
      (folder: string, options: FolderOptions = {}): Promise<AttachedFolder> =>
        attachFolder(caller, folder, options),
  ),

  /**
   * Stops a binding's runs and watches, and removes its documents from lists and search. Their content, rights and
   * erasures are kept, and apply again if the same container is attached later. The container itself is not changed.
   */
  detach: call("POST /storage/detach", {
    summary: "Detach a container, and remove its documents from lists and search",
    args: { name },
    output: binding,
    access: globalAdmin,
    method:
      (caller: Caller<StoresHost>) =>
      async (name: string): Promise<BindingStatus> => {
        await detach(caller.host, parseSegment(name, "binding's name"), caller.origin);
        return statusOf(caller, name);
      },
    command: { usage: "storage detach <name>", print: describeBinding },
  }),

  /** Starts a run unless one is in progress, and returns without waiting for it. The run parks if it lacks a right. */
  initialize: call("POST /storage/initialize", {
    summary: "Start ingesting a container, unless an ingestion is in progress",
    ...runInput,
    output: binding,
    access: "checked inside",
    method:
      (caller: Caller<IngestionHost>) =>
      async (name: string, options: RunOptions = {}): Promise<BindingStatus> => {
        await startRuns(caller, name, options);
        return statusOf(caller, name);
      },
  }),

  /**
   * Like `initialize`, but waits for the run and returns its summary. Throws `Parked` if the run has to wait for a
   * person.
   */
  ingest: live("POST /storage/ingest", {
    summary: "Start or join an ingestion, and follow its progress until its summary",
    ...runInput,
    output: z.object({
      progress: z.object({ phase: text }).optional(),
      summary: z
        .object({ files: count, documents: count, parsed: count, duplicates: count, unreadable: count })
        .optional(),
    }),
    access: "checked inside",
    reportsProgress: true,
    method:
      (caller: Caller<IngestionHost>) =>
      (name: string, options: IngestOptions = {}): Promise<IngestSummary> =>
        ingest(caller, name, options),
    run: (caller: Caller<IngestionHost>, { name, ...options }) =>
      new Observable<Readonly<{ progress?: IngestProgress; summary?: IngestSummary }>>((subscriber) => {
        ingest(caller, name, { ...options, onProgress: (progress) => subscriber.next({ progress }) }).then(
          (summary) => {
            subscriber.next({ summary });
            subscriber.complete();
          },
          (error) => subscriber.error(error),
        );
      }),
  }),

  /**
   * Ingests a local folder now and after each change, until the signal aborts or the folder is detached. Yields each
   * run's summary.
   */
  watch: hostOnly(
    (caller: Caller<IngestionHost>) =>
      (name: string, options: IngestOptions, signal: AbortSignal): AsyncGenerator<IngestSummary> =>
        watch(caller, name, options, signal),
  ),

  /** Reads a binding, with the status of its last run. */
  status: call("GET /storage/status", {
    summary: "Read the status of a container's last ingestion",
    args: { name },
    output: binding,
    access: "checked inside",
    method:
      (caller) =>
      (name: string): Promise<BindingStatus> =>
        statusOf(caller, name),
  }),

  /** Like `status`, and emits again after each change. */
  status$: live("GET /storage/status/changes", {
    summary: "Follow the status of a container's last ingestion",
    args: { name },
    output: binding,
    access: "checked inside",
    method:
      (caller) =>
      (name: string): Observable<BindingStatus> =>
        status$(caller, name),
  }),

  /** Counts a binding's documents by status. */
  counts: call("GET /storage/counts", {
    summary: "Count a container's documents by status",
    args: { name },
    output: z.record(text, count),
    access: "checked inside",
    method:
      (caller) =>
      async (name: string): Promise<Readonly<Record<string, number>>> => {
        const { partition } = await statusOf(caller, name);
        return caller.host.readModels.query((sql) => countByStatus(sql, collectionPath(partition, name)));
      },
  }),
};

export const onMesh = {
  /**
   * Attaches and ingests a local folder. Resolves when each document is searchable, or has a status that says why it is
   * not.
   */
  ingest: hostOnly(
    (caller: Caller<IngestionHost>) =>
      async (folder: string, options: FolderOptions = {}): Promise<IngestSummary> => {
        // Counted first, because an interrupted ingest resumes as soon as the host opens, while the folder is still
        // being attached.
        const before = new Map(caller.host.ingestion.parseCounts);
        const { name, root } = await attachFolder(caller, folder, options);
        return ingest(caller, name, { ...options, root }, before);
      },
  ),
};
