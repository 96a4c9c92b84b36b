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
  fromAfar: {
    pack: text
      .regex(/^[a-z][a-z0-9-]*$/, "From afar, name a pack that ships with Heddle, and not a folder.")
      .optional(),
  },
};

const globalAdmin = () => ["All", ADMIN_PARTITION] as const;

/** `mesh.storage`. All of it is for global admins, and none of it gives them a right in the partition. */
export const storage = {
  /** Those that the host is configured with. */
  stores: call("GET /storage/stores", {
    summary: "List the stores that the host is configured with",
    output: z.array(z.object({ name: text })),
    access: globalAdmin,
    method:
      ({ host }: Caller<StoresHost>) =>
      async (): Promise<readonly StoreSummary[]> =>
        host.storage.stores(),
  }),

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

  /** What is attached. */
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

  /** Names a container of a store, and gives it to a partition. Nothing is read until `initialize`. */
  attach: call("POST /storage", {
    summary: "Attach a container to a partition under a name",
    options: attachment.shape,
    fromAfar: { credential: sharedSecret.optional() },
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
   * Attaches a folder of the host's own file system, and grants the service what it needs where the caller may. A folder
   * inside an attached one is a root of that binding.
   */
  attachFolder: hostOnly(
    (caller: Caller<IngestionHost>) =>
      (folder: string, options: FolderOptions = {}): Promise<AttachedFolder> =>
        attachFolder(caller, folder, options),
  ),

  /**
   * Stops its runs and watches, and takes its documents out of lists and search. Their content, rights and erasures are
   * kept, and hold again if the same container is attached later. Nothing in the container is touched.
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

  /** Starts a run unless one is under way, and does not wait for it. Without a right that it needs, the run parks. */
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

  /** Like `initialize`, and waits for the end. Throws `Parked` if the run has to wait for a person. */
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

  /** Ingests now, and again whenever the folder has changed, until the signal aborts or it is detached. */
  watch: hostOnly(
    (caller: Caller<IngestionHost>) =>
      (name: string, options: IngestOptions, signal: AbortSignal): AsyncGenerator<IngestSummary> =>
        watch(caller, name, options, signal),
  ),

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

  /** How many of its documents are in each status. */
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
  /** Attaches a local folder, and resolves when each of its documents is searchable or has a reason why not. */
  ingest: hostOnly(
    (caller: Caller<IngestionHost>) =>
      async (folder: string, options: FolderOptions = {}): Promise<IngestSummary> => {
        // An interrupted ingest goes on as soon as the host is open, while the folder is still being recognised.
        const before = new Map(caller.host.ingestion.parseCounts);
        const { name, root } = await attachFolder(caller, folder, options);
        return ingest(caller, name, { ...options, root }, before);
      },
  ),
};
