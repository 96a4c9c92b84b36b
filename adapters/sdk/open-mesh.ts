import { mkdir, realpath } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { HeddleError, messageOf } from "../../domain/kernel/errors.ts";
import { declareEmbedders } from "../../services/documents/models/re-embedding.ts";
import { specRunJob } from "../../services/extensions/spec-kit/run.ts";
import type { Transfer } from "../../services/kernel/audit/export.ts";
import { checkLogIsWhole } from "../../services/kernel/audit/import.ts";
import { Host } from "../../services/kernel/host.ts";
import type { HostOptions } from "../../services/kernel/host-options.ts";
import { OWNER, SYSTEM } from "../../services/kernel/identities.ts";
import { Mesh } from "../../services/kernel/mesh.ts";
import type { Clock } from "../../services/kernel/ports/clock.ts";
import type { Database } from "../../services/kernel/ports/database.ts";
import type { EventLog } from "../../services/kernel/ports/event-log.ts";
import type { Warn } from "../../services/kernel/ports/warn.ts";
import { issueLink } from "../../services/kernel/sign-in/sessions.ts";
import type { HostLine } from "../cli/visit.ts";
import { createExtractor } from "../documents/extractors/extractor.ts";
import { createLocalModels } from "../documents/models/local-models.ts";
import { parseRemoteModels, type RemoteModels } from "../documents/remote-models/settings.ts";
import { createStorage } from "../documents/storage/storage.ts";
import { parseStores, type Stores } from "../documents/storage/store-settings.ts";
import { typeScriptCompiler } from "../extensions/compiler/typescript.ts";
import { openForkedStage } from "../extensions/spec-kit/forked-stage.ts";
import { expectedUrl, linkAt } from "../http/address.ts";
import type { ServeOptions, Server } from "../http/server.ts";
import { exportToFile, importFromFile } from "../kernel/audit-files/audit-files.ts";
import { layoutOf } from "../kernel/folder/layout.ts";
import { tryLock } from "../kernel/folder/lock.ts";
import { openDoor } from "../kernel/folder/socket.ts";
import { packageVersion } from "../kernel/package-files.ts";
import { openPglite } from "../kernel/postgres/pglite.ts";
import { readSecret } from "../kernel/secrets.ts";
import { openSqliteLog } from "../kernel/sqlite/sqlite-log.ts";
import { systemClock } from "../kernel/system-clock.ts";
import { withBuiltIns } from "./built-ins.ts";
import { type StoreOptions, type StoreSettings, storeSettings } from "./settings.ts";

export type MeshOptions = HostOptions &
  StoreOptions &
  Readonly<{
    /** Where containers can be attached from, by name. `HEDDLE_STORES`, as JSON. */
    stores?: Stores;
    /** Models in other processes, by name. `HEDDLE_REMOTE_MODELS`, as JSON. Default: only local ones. */
    models?: RemoteModels;
    /** For specs that skip time. */
    clock?: Clock;
    /** Hears of trouble in background work. Default: a line on stderr. */
    warn?: Warn;
  }>;

/** The mesh of whoever runs the host, who alone can close it. */
export class OpenMesh extends Mesh {
  /** Lets running steps finish, hands their jobs back to their queues, and frees the data folder. */
  readonly close: () => Promise<void>;
  /** Aborts if the log was wiped or restored under this host. All that it knows is then wrong, so it closes itself. */
  readonly halted: AbortSignal;

  readonly #host: Host;
  readonly #servers: Server[] = [];

  constructor(host: Host, close: () => Promise<void>) {
    super(host, OWNER);
    this.#host = host;
    this.halted = host.log.replaced ?? new AbortController().signal;
    this.close = () => {
      void host.drain(); // Steps and requests finish side by side.
      return Promise.allSettled(this.#servers.map((server) => server.close())).then(close);
    };
  }

  /** For the spec kit, which plays the part of a worker. */
  static hostOf(mesh: OpenMesh): Host {
    return mesh.#host;
  }

  /** The mesh as a user or service sees it. Whoever runs the host vouches for who that is. */
  as(identity: string): Mesh {
    if (identity === SYSTEM.actor) throw new HeddleError("AccessDenied", "No caller can act as the system.");
    return this.#host.meshFor({ actor: identity?.normalize() ?? "" });
  }

  /** Offers the HTTP API and the console, until the mesh is closed. */
  async serve(options: ServeOptions = {}): Promise<Server> {
    const server = await (await import("../http/server.ts")).serve(this.#host, options);
    this.#servers.push(server);
    return server;
  }

  /** Signs a user in to the console, once, within an hour. Whoever runs the host vouches for who gets it. */
  async loginLink(user: string): Promise<string> {
    const { secret } = await issueLink(this.#host, user.normalize());
    return linkAt(this.#servers.at(-1)?.url ?? expectedUrl(), secret);
  }

  /** Writes the whole log to a JSON Lines file, which is a consistent copy even while hosts work. */
  exportLog(file: string): Promise<Transfer> {
    return exportToFile(this.#host.log, file);
  }

  /** Fills an empty log from an export. Open the mesh with `runJobs: false`, and with no other host on its log. */
  importLog(file: string): Promise<Transfer> {
    return importFromFile(this.#host, file);
  }

  /** Drops the read models and replays the log into them. No parser or model runs. */
  rebuild(): Promise<void> {
    return this.#host.readModels.rebuild();
  }
}

/** Long enough for a passing CLI command to finish. */
const LOCK_WAIT_MS = 5_000;
const LOCK_RETRY_MS = 50;

const warnOnStderr: Warn = (what, error) => console.error(`heddle: ${what}: ${messageOf(error)}`);

async function openLog({ data, eventStoreUrl, eventStoreNamespace }: StoreSettings): Promise<EventLog> {
  if (!eventStoreUrl) return openSqliteLog(layoutOf(data).log);
  const { openEventStoreLog } = await import("../kernel/eventstoredb/eventstore-log.ts");
  return openEventStoreLog({ url: eventStoreUrl, namespace: eventStoreNamespace });
}

async function openDatabase({ data, postgresUrl }: StoreSettings, warn: Warn): Promise<Database> {
  if (!postgresUrl) return openPglite(layoutOf(data).readModels);
  return (await import("../kernel/postgres/postgres.ts")).connectPostgres(postgresUrl, warn);
}

async function openRemoteModels(given: RemoteModels | undefined) {
  const settings = parseRemoteModels(given, process.env.HEDDLE_REMOTE_MODELS);
  return settings.length === 0
    ? []
    : settings.map((await import("../documents/remote-models/remote-models.ts")).createRemoteModel);
}

/** Gives nothing if the data folder has a host already. */
export async function tryOpenMesh(options: MeshOptions): Promise<OpenMesh | undefined> {
  const { warn = warnOnStderr, clock = systemClock } = options;
  const settings = storeSettings(options, process.cwd());
  const stores = parseStores(options.stores, process.env.HEDDLE_STORES);
  const remoteModels = await openRemoteModels(options.models);
  const layout = layoutOf(settings.data);
  await mkdir(settings.data, { recursive: true, mode: 0o700 });
  const lock = tryLock(layout.lock);
  if (!lock) return undefined;

  const undo: (() => unknown)[] = [lock.release];
  const own = <Part extends { close(): unknown }>(part: Part): Part => {
    undo.unshift(() => part.close());
    return part;
  };
  let closed: Promise<void> | undefined;
  const close = () => {
    closed ??= undo.reduce<Promise<void>>((before, next) => before.finally(next), Promise.resolve());
    return closed;
  };
  try {
    const ports = {
      log: own(await openLog(settings)),
      database: own(await openDatabase(settings, warn)),
      extractor: own(createExtractor()),
      models: own(createLocalModels()),
      remoteModels,
      storage: createStorage(await realpath(settings.data), stores),
      compiler: typeScriptCompiler,
      clock,
      warn,
      readSecret,
      cores: availableParallelism(),
      machine: { architecture: process.arch, platform: packageVersion() },
      isSoleHost: !settings.eventStoreUrl,
    };
    // A host that runs no jobs may be the one that finishes the import.
    await checkLogIsWhole(ports.log).catch((error) =>
      options.runJobs === false ? warn("Answers may be incomplete", error) : Promise.reject(error),
    );
    const specRun = specRunJob((scenario) => openForkedStage(scenario, settings.eventStoreUrl));
    const given = { ...options, jobs: [specRun, ...(options.jobs ?? [])] };
    const hostOptions = withBuiltIns(given, (actor) => host.meshFor({ actor }), settings.data);
    const host: Host = own(new Host(ports, hostOptions));
    await Promise.all([host.processes.registered, host.scheduler.checked]);
    await declareEmbedders(host, !!host.dispatcher && !options.onlyJobType);
    const mesh = new OpenMesh(host, close);
    const serve = async (line: HostLine) =>
      (await import("../cli/visit.ts")).serveVisitor(line, mesh, !!host.dispatcher && !options.onlyJobType);
    own(await openDoor(layout.door, serve));
    mesh.halted.addEventListener("abort", () => {
      warn("This host is closing", mesh.halted.reason);
      mesh.close().catch((error) => warn("This host could not close", error));
    });
    return mesh;
  } catch (error) {
    await close();
    throw error;
  }
}

/** Runs a host in this process, and acts as its `owner`. With no options it needs no server and no set-up. */
export async function openMesh(options: MeshOptions = {}): Promise<OpenMesh> {
  for (const deadline = performance.now() + LOCK_WAIT_MS; performance.now() < deadline; await sleep(LOCK_RETRY_MS)) {
    const mesh = await tryOpenMesh(options);
    if (mesh) return mesh;
  }
  const { data } = storeSettings(options, process.cwd());
  throw new HeddleError(
    "FolderInUse",
    `${data} has a host already. Stop that one, or give this one another data folder.`,
  );
}
