import { concatMap, filter, firstValueFrom, map, type Observable, of, switchMap } from "rxjs";
import { z } from "zod";
import {
  type Attach,
  bindingPath,
  type IngestRun,
  type StorageBinding,
  storageBinding,
} from "../../../domain/documents/binding/binding.ts";
import { type Container, isSameContainer } from "../../../domain/documents/binding/container.ts";
import { collectionPath } from "../../../domain/documents/document/document.ts";
import { AccessDeniedError } from "../../../domain/kernel/access/permissions.ts";
import { subtree } from "../../../domain/kernel/access/reads.ts";
import { OWNER_ID } from "../../../domain/kernel/access/subjects.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { ADMIN_PARTITION, DEFAULT_PARTITION, parseSegment } from "../../../domain/kernel/path.ts";
import { secretReference } from "../../../domain/kernel/secret-reference.ts";
import { listBindings } from "../../../projections/documents/binding-queries.ts";
import { countByStatus } from "../../../projections/documents/run-queries.ts";
import type { Page, PageRequest } from "../../../projections/kernel/page.ts";
import type { DocumentsHost } from "../host.ts";
import type { Storage, StoreSummary } from "../ports/storage.ts";
import { detach } from "./detach.ts";
import { findEnclosing, movedAlong, requireUnattached } from "./enclosing.ts";
import { inherit } from "./inherit.ts";
import { initialize } from "./initialize.ts";
import { missingSummary, nestedRuns, withNested } from "./nested-runs.ts";
import { joined } from "./overlap.ts";
import { grantService, serviceFor } from "./provisioning.ts";
import { type Folder, findMoved, recognise } from "./recognise.ts";
import { attachedBinding, bindingNamed, DEFAULT_PACK } from "./run.ts";
import { type RunState, runState$ } from "./run-state.ts";
import { type OnProgress, runToEnd } from "./run-to-end.ts";
import type { IngestSummary } from "./summary.ts";

const attachment = z.strictObject({
  name: z.string().regex(/^[a-z0-9][a-z0-9-]{0,62}$/, "Use lower-case letters, digits and hyphens."),
  /** One that the host is configured with. */
  store: z.string(),
  container: z.string(),
  /** Creates the container if it is missing. */
  create: z.boolean().optional(),
  partition: z.string(),
  /** In place of the store's own. */
  credential: secretReference.optional(),
});
export type Attachment = z.input<typeof attachment>;

export type RunOptions = Readonly<{
  /** Only this folder of the container is walked, and what its documents refer to. Default: the last run's. */
  root?: string | undefined;
  /** The name of a pack that ships with Heddle, or the absolute path of one. Default: the last run's, else `generic`. */
  pack?: string | undefined;
  /** Who is asked, should the content table need an approval. They can also be picked later. */
  approver?: string | undefined;
  /** Who owns the partition, should that approval create it. Default: the caller. */
  owner?: string | undefined;
}>;

export type IngestOptions = RunOptions & Readonly<{ onProgress?: OnProgress }>;

/** Default partition: `default`. */
export type FolderOptions = IngestOptions & Readonly<{ partition?: string | undefined }>;

type BindingState = RunState | Readonly<{ state: "attached" | "detaching" | "detached" }>;

export type BindingStatus = StorageBinding & Readonly<{ name: string }> & BindingState;

function stateOf$(host: DocumentsHost, name: string, binding: StorageBinding): Observable<BindingState> {
  if (binding.detachment) return of({ state: binding.detachment === "begun" ? "detaching" : "detached" });
  return binding.run ? runState$(host, name, binding, binding.run.number) : of({ state: "attached" });
}

function parseRoot(root: string): string {
  const segments = root.split("/").filter((segment) => segment !== "" && segment !== ".");
  if (segments.includes("..")) throw new HeddleError("InvalidArgument", `The root ${root} lies outside the container.`);
  return segments.join("/");
}

/** `mesh.storage`. All of it is for global admins, and none of it gives them a right in the partition. */
export class Bindings {
  readonly #host: DocumentsHost;
  readonly #origin: Origin;

  constructor(host: DocumentsHost, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
  }

  /** Those that the host is configured with. */
  async stores(): Promise<readonly StoreSummary[]> {
    return (await this.#storage()).stores();
  }

  async containers(store: string): Promise<readonly string[]> {
    return (await this.#storage()).containers(store);
  }

  /** Names a container of a store, and gives it to a partition. Nothing is read until `initialize`. */
  async attach(request: Attachment): Promise<BindingStatus> {
    const storage = await this.#storage();
    const { name, store, create, credential, ...wanted } = parseArgument(attachment, request, "The attachment");
    const partition = parseSegment(wanted.partition, "partition");
    const container: Container = { kind: "store", store, name: wanted.container, credential };
    await this.#requireSightOfContents(container, partition);
    if (create) await storage.createContainer(store, wanted.container);
    await storage.check(container);
    const identity = await storage.identify(container);
    const moved = identity && (await this.#movedTo(name, partition, { container, identity }));
    if (moved && moved.name !== name) {
      const advice = "Attach it under that name, to keep its documents and rights, or detach that first.";
      throw new HeddleError(
        "NodeAlreadyExists",
        `${wanted.container} is the folder of ${moved.name}, renamed. ${advice}`,
      );
    }
    const known = await this.#stored(name);
    if (!known || known.detachment) await requireUnattached(this.#host, partition, container);
    await this.#attach(name, { container, partition, identity, isRecognised: moved !== undefined });
    return this.status(name);
  }

  /**
   * Stops its runs and watches, and takes its documents out of lists and search. Their content, rights and erasures are
   * kept, and hold again if the same container is attached later. Nothing in the container is touched.
   */
  async detach(name: string): Promise<BindingStatus> {
    await this.#storage();
    await bindingNamed(this.#host, parseSegment(name, "binding's name"));
    await detach(this.#host, name, this.#origin);
    return this.status(name);
  }

  /** Starts a run unless one is under way, and does not wait for it. Without a right that it needs, the run parks. */
  async initialize(name: string, options: RunOptions = {}): Promise<BindingStatus> {
    const wanted = await this.#wanted(name, options);
    await initialize(this.#host, name, wanted, this.#origin);
    for (const nested of await nestedRuns(this.#host, name, wanted.root))
      if (!nested.isMissing) await this.initialize(nested.name, { ...options, root: nested.root });
    return this.status(name);
  }

  /** Like `initialize`, and waits for the end. Throws `Parked` if the run has to wait for a person. */
  async ingest(name: string, options: IngestOptions = {}): Promise<IngestSummary> {
    const wanted = await this.#wanted(name, options);
    let summary = await runToEnd(this.#host, name, wanted, this.#origin, options.onProgress);
    for (const nested of await nestedRuns(this.#host, name, wanted.root)) {
      const inner = nested.isMissing
        ? missingSummary(nested)
        : await this.ingest(nested.name, { ...options, root: nested.root });
      summary = withNested(summary, nested, inner);
    }
    return summary;
  }

  /**
   * Attaches a folder of the host's own file system, and grants the service what it needs where the caller may. A folder
   * inside an attached one is a root of that binding.
   */
  async attachFolder(folder: string, options: FolderOptions = {}): Promise<Readonly<{ name: string; root: string }>> {
    if (this.#origin.actor !== OWNER_ID) {
      throw new HeddleError("AccessDenied", "Only whoever runs the host attaches a folder by its path. Use a store.");
    }
    const partition = parseSegment(options.partition ?? DEFAULT_PARTITION, "partition");
    const { container, root } = await this.#host.storage.locate(folder, options.root ?? "");
    const identity = await this.#host.storage.identify(container);
    if (!identity) throw new HeddleError("InvalidArgument", `There is no folder at ${container.path}.`);
    const { name, displaced } = await recognise(this.#host, partition, container.path, identity);
    const known = await this.#stored(name);
    const isAttached = (known !== null && !known.detachment) || displaced.some(({ binding }) => !binding.detachment);
    const enclosing = isAttached ? undefined : await findEnclosing(this.#host, partition, container.path);
    if (enclosing?.binding.container.kind === "store")
      return { name: enclosing.binding.name, root: joined(enclosing.way, root) };
    if (enclosing?.way) return this.attachFolder(enclosing.folder, { ...options, root: joined(enclosing.way, root) });
    // Nothing is written for a pack that is wrong, or while the models cannot be had.
    await this.#pack(partition, known, options);
    await grantService(this.#host.meshFor(this.#origin), partition, name).catch((error) => {
      if (!hasCode(error, "AccessDenied")) throw error;
    });
    for (const { binding, movedTo } of displaced) {
      if (movedTo) await this.#attach(binding.name, { container: movedTo, partition, isRecognised: true });
      await detach(this.#host, binding.name, this.#origin);
    }
    if (known && !isSameContainer(known.container, container)) {
      for (const inner of await movedAlong(this.#host, partition, known.container, container.path))
        if (inner.name !== name)
          await this.#attach(inner.name, { container: inner.container, partition, isRecognised: true });
    }
    await this.#attach(name, { container, partition, identity, isRecognised: true });
    return { name, root };
  }

  /** Ingests now, and again whenever the folder has changed, until the signal aborts or it is detached. */
  async *watch(name: string, options: IngestOptions, signal: AbortSignal): AsyncGenerator<IngestSummary> {
    const container = (await this.#storage()).open((await attachedBinding(this.#host, name)).container);
    if (!container.watch)
      throw new HeddleError("InvalidArgument", `${name} is not a local folder, and cannot be watched.`);
    const detached = new AbortController();
    const following = this.#host.feed
      .heads$(storageBinding, bindingPath(name))
      .pipe(filter(({ state }) => state?.detachment !== undefined))
      .subscribe({ next: () => detached.abort(), error: () => detached.abort() });
    try {
      // All of the container is watched, since a reference may name a file outside the root.
      for await (const _ of container.watch("", AbortSignal.any([signal, detached.signal])))
        yield await this.ingest(name, options);
    } catch (error) {
      if (!hasCode(error, "Conflict") || !(await bindingNamed(this.#host, name)).detachment) throw error;
    } finally {
      following.unsubscribe();
    }
  }

  status(name: string): Promise<BindingStatus> {
    return firstValueFrom(this.status$(name));
  }

  status$(name: string): Observable<BindingStatus> {
    const { feed, access } = this.#host;
    const path = bindingPath(parseSegment(name, "binding's name"));
    return feed.heads$(storageBinding, path).pipe(
      concatMap(
        async ({ state }) =>
          state ?? access.require(this.#origin, "Read", path).then(() => bindingNamed(this.#host, name)),
      ),
      switchMap((binding) =>
        stateOf$(this.#host, name, binding).pipe(map((state) => ({ name, ...binding, ...state }))),
      ),
      access.guard(this.#origin, path),
    );
  }

  /** How many of its documents are in each status. */
  async counts(name: string): Promise<Readonly<Record<string, number>>> {
    const { partition } = await this.status(name);
    return this.#host.readModels.query((sql) => countByStatus(sql, collectionPath(partition, name)));
  }

  /** What is attached. */
  async list(request: PageRequest = {}): Promise<Page<BindingStatus>> {
    const { items, next } = await this.#host
      .meshFor(this.#origin)
      .query(`namespace:${ADMIN_PARTITION}/Storage -detachment:finished`, request);
    return { items: await Promise.all(items.map(({ id }) => this.status(id))), next };
  }

  /** Or else an admin could read a partition's documents by attaching their container to a partition of their own. */
  async #requireSightOfContents(container: Container, partition: string): Promise<void> {
    for (const other of await this.#host.readModels.query((sql) => listBindings(sql))) {
      if (!other.hasContentTable || other.partition === partition) continue;
      if (!(await this.#host.storage.mayOverlap(other.container, container))) continue;
      const collection = collectionPath(other.partition, other.name);
      if (!(await this.#host.access.records.mayReadAll(this.#origin, [subtree(collection)])))
        throw new AccessDeniedError(this.#origin.actor, "Read", collection);
    }
  }

  /** A detached binding counts only under its own name, since whoever detached it may want to start afresh. */
  async #movedTo(name: string, partition: string, folder: Folder) {
    const bindings = await this.#host.readModels.query((sql) => listBindings(sql, partition));
    const own = bindings.filter((binding) => binding.name === name);
    return findMoved(this.#host, own.length > 0 ? own : bindings.filter(({ detachment }) => !detachment), folder);
  }

  async #stored(name: string): Promise<StorageBinding | null> {
    return (await this.#host.streams.read(storageBinding, bindingPath(name))).state;
  }

  async #attach(name: string, attach: Omit<Attach, "type">): Promise<void> {
    if (!(await this.#stored(name))) {
      const heir = { name, ...attach, readOnly: true, hasContentTable: false, run: null } as const;
      await inherit(this.#host, heir, serviceFor(this.#origin));
    }
    await this.#host.streams.execute(storageBinding, bindingPath(name), { type: "Attach", ...attach }, this.#origin);
  }

  async #wanted(name: string, options: IngestOptions): Promise<Omit<IngestRun, "number">> {
    const storage = await this.#storage();
    const binding = await attachedBinding(this.#host, parseSegment(name, "binding's name"));
    await storage.check(binding.container);
    const { approver, owner } = options;
    const rules = await this.#host.access.rules();
    const stranger = [approver, owner].find((id) => id !== undefined && !rules.hasSubject(id));
    if (stranger !== undefined) throw new HeddleError("InvalidArgument", `There is no user ${stranger}.`);
    return {
      root: parseRoot(options.root ?? binding.run?.root ?? ""),
      pack: await this.#pack(binding.partition, binding, options),
      approver,
      owner,
    };
  }

  async #pack(
    partition: string,
    binding: StorageBinding | null,
    { pack = binding?.run?.pack ?? DEFAULT_PACK, onProgress }: IngestOptions,
  ): Promise<string> {
    const models = await this.#host.models.of(partition);
    await models.prepare(pack, (progress) => onProgress?.({ phase: "downloading", ...progress }));
    return pack;
  }

  async #storage(): Promise<Storage> {
    await this.#host.access.require(this.#origin, "All", ADMIN_PARTITION);
    return this.#host.storage;
  }
}
