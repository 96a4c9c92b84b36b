import { z } from "zod";
import {
  type Attach,
  bindingPath,
  type StorageBinding,
  storageBinding,
} from "../../../domain/documents/binding/binding.ts";
import { type Container, isSameContainer } from "../../../domain/documents/binding/container.ts";
import { collectionPath } from "../../../domain/documents/document/document.ts";
import { AccessDeniedError } from "../../../domain/kernel/access/permissions.ts";
import { subtree } from "../../../domain/kernel/access/reads.ts";
import { OWNER_ID } from "../../../domain/kernel/access/subjects.ts";
import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import { DEFAULT_PARTITION, parseSegment } from "../../../domain/kernel/path.ts";
import { secretReference } from "../../../domain/kernel/secret-reference.ts";
import { listBindings } from "../../../projections/documents/binding-queries.ts";
import type { Caller, ModelsHost, StoresHost } from "../host.ts";
import { detach } from "./detach.ts";
import { findEnclosing, movedAlong, requireUnattached } from "./enclosing.ts";
import { inherit } from "./inherit.ts";
import { joined } from "./overlap.ts";
import { grantService, isServiceGranted, serviceFor } from "./provisioning.ts";
import { type Folder, findMoved, recognise } from "./recognise.ts";
import { type IngestOptions, preparePack } from "./start-run.ts";

export const attachment = z.object({
  name: z
    .string()
    .regex(/^[a-z0-9][a-z0-9-]{0,62}$/, "Use lower-case letters, digits and hyphens.")
    .describe("The name under which to attach the container."),
  store: z.string().describe("The name of a store that the host is configured with."),
  container: z.string().describe("The name of the folder, bucket or container in that store."),
  partition: z.string().describe("The partition that owns the container's documents."),
  /** Create the container if it is missing. Default: false. */
  create: z.boolean().optional().describe("Create the container if it is missing."),
  /** A secret reference to use instead of the store's credential. */
  credential: secretReference
    .optional()
    .describe("A credential to use instead of the store's, as env:NAME or file:PATH."),
});
/** A request to attach a store's container to a partition. */
export type Attachment = z.input<typeof attachment>;

/** Options for ingesting a local folder. */
export type FolderOptions = IngestOptions &
  Readonly<{
    /** The partition that owns the documents. Default: `default`. */
    partition?: string | undefined;
  }>;

const storedBinding = async ({ streams }: StoresHost, name: string): Promise<StorageBinding | null> =>
  (await streams.read(storageBinding, bindingPath(name))).state;

/** Writes a binding. A new one first inherits the restrictions that were set on its files under other names. */
async function record({ host, origin }: Caller<StoresHost>, name: string, attach: Omit<Attach, "type">): Promise<void> {
  if (!(await storedBinding(host, name))) {
    const successor = { name, ...attach, readOnly: true, hasContentTable: false, run: null } as const;
    await inherit(host, successor, serviceFor(origin));
  }
  await host.streams.execute(storageBinding, bindingPath(name), { type: "Attach", ...attach }, origin);
}

/**
 * Without this check, an admin could read a partition's documents by attaching their container to a partition of their
 * own.
 */
async function requireReadableContents(
  { host, origin }: Caller<StoresHost>,
  container: Container,
  partition: string,
): Promise<void> {
  for (const other of await host.readModels.query((sql) => listBindings(sql))) {
    if (!other.hasContentTable || other.partition === partition) continue;
    if (!(await host.storage.mayOverlap(other.container, container))) continue;
    const collection = collectionPath(other.partition, other.name);
    if (!(await host.access.records.mayReadAll(origin, [subtree(collection)])))
      throw new AccessDeniedError(origin.actor, "Read", collection);
  }
}

/** A detached binding counts only under its own name, since whoever detached it may want to start afresh. */
async function movedBinding(host: StoresHost, name: string, partition: string, folder: Folder) {
  const bindings = await host.readModels.query((sql) => listBindings(sql, partition));
  const own = bindings.filter((binding) => binding.name === name);
  return findMoved(host, own.length > 0 ? own : bindings.filter(({ detachment }) => !detachment), folder);
}

export async function attachContainer(caller: Caller<StoresHost>, request: Attachment): Promise<void> {
  const { host } = caller;
  const { storage } = host;
  const { name, store, create, credential, ...wanted } = request;
  const partition = parseSegment(wanted.partition, "partition");
  const container: Container = { kind: "store", store, name: wanted.container, credential };
  await requireReadableContents(caller, container, partition);
  if (create) await storage.createContainer(store, wanted.container);
  await storage.check(container);
  const identity = await storage.identify(container);
  const moved = identity && (await movedBinding(host, name, partition, { container, identity }));
  if (moved && moved.name !== name) {
    const advice = "Attach it under that name, to keep its documents and rights, or detach that first.";
    throw new HeddleError(
      "NodeAlreadyExists",
      `${wanted.container} is the folder of ${moved.name}, renamed. ${advice}`,
    );
  }
  const known = await storedBinding(host, name);
  if (!known || known.detachment) await requireUnattached(host, partition, container);
  await record(caller, name, { container, partition, identity, isRecognised: moved !== undefined });
}

/** `name` is the binding. `root` is the path, in its container, of the folder or of the requested root. */
export type AttachedFolder = Readonly<{ name: string; root: string }>;

export async function attachFolder(
  caller: Caller<StoresHost & ModelsHost>,
  folder: string,
  options: FolderOptions,
): Promise<AttachedFolder> {
  const { host, origin } = caller;
  if (origin.actor !== OWNER_ID) {
    throw new HeddleError("AccessDenied", "Only the host's owner can attach a folder by its path. Use a store.");
  }
  const partition = parseSegment(options.partition ?? DEFAULT_PARTITION, "partition");
  const { container, root } = await host.storage.locate(folder, options.root ?? "");
  const identity = await host.storage.identify(container);
  if (!identity) throw new HeddleError("InvalidArgument", `There is no folder at ${container.path}.`);
  const { name, displaced } = await recognise(host, partition, container.path, identity);
  const known = await storedBinding(host, name);
  const isAttached = (known !== null && !known.detachment) || displaced.some(({ binding }) => !binding.detachment);
  const enclosing = isAttached ? undefined : await findEnclosing(host, partition, container.path);
  if (enclosing?.binding.container.kind === "store")
    return { name: enclosing.binding.name, root: joined(enclosing.way, root) };
  if (enclosing?.way) return attachFolder(caller, enclosing.folder, { ...options, root: joined(enclosing.way, root) });
  // Checked first, so that nothing is written if the pack is invalid or the models are unavailable.
  await preparePack(host, partition, known, options);
  // A grant waits for the read models, so it is skipped if possible. During that wait an interrupted run would resume,
  // and its progress would be missed.
  if (!isServiceGranted(await host.access.rules(), partition, name)) {
    await grantService(host.meshFor(origin), partition, name).catch((error) => {
      if (!hasCode(error, "AccessDenied")) throw error;
    });
  }
  for (const { binding, movedTo } of displaced) {
    if (movedTo) await record(caller, binding.name, { container: movedTo, partition, isRecognised: true });
    await detach(host, binding.name, origin);
  }
  if (known && !isSameContainer(known.container, container)) {
    for (const inner of await movedAlong(host, partition, known.container, container.path))
      if (inner.name !== name)
        await record(caller, inner.name, { container: inner.container, partition, isRecognised: true });
  }
  await record(caller, name, { container, partition, identity, isRecognised: true });
  return { name, root };
}
