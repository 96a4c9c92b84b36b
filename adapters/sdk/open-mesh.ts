import { mkdir } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { HeddleError, messageOf } from "../../domain/kernel/errors.ts";
import { checkLogIsWhole } from "../../services/kernel/audit/import.ts";
import { Host } from "../../services/kernel/host.ts";
import type { EventLog } from "../../services/kernel/ports/event-log.ts";
import type { Warn } from "../../services/kernel/ports/warn.ts";
import type { HostConnection } from "../cli/forward.ts";
import { layoutOf } from "../kernel/folder/layout.ts";
import { tryLock } from "../kernel/folder/lock.ts";
import { serveSocket } from "../kernel/folder/socket.ts";
import { requirePackages } from "../kernel/optional-packages.ts";
import { packageVersion } from "../kernel/package-files.ts";
import { openDatabase } from "../kernel/postgres/open-database.ts";
import { readSecret } from "../kernel/secrets.ts";
import { openSqliteLog } from "../kernel/sqlite/sqlite-log.ts";
import { systemClock } from "../kernel/system-clock.ts";
import * as modules from "../modules.ts";
import { type MeshOptions, type OpenMesh, ownersMesh } from "./owners-mesh.ts";
import { type StoreSettings, storeSettings } from "./settings.ts";

/** Long enough for a short CLI command to finish and release the data folder. */
const LOCK_WAIT_MS = 5_000;
const LOCK_RETRY_MS = 50;

const warnOnStderr: Warn = (what, error) => console.error(`heddle: ${what}: ${messageOf(error)}`);

async function openLog({ data, eventStoreUrl, eventStoreNamespace }: StoreSettings): Promise<EventLog> {
  if (!eventStoreUrl) return openSqliteLog(layoutOf(data).log);
  requirePackages("Connecting to EventStoreDB", "@eventstore/db-client");
  const { openEventStoreLog } = await import("../kernel/eventstoredb/eventstore-log.ts");
  return openEventStoreLog({ url: eventStoreUrl, namespace: eventStoreNamespace });
}

/** Like `openMesh`, but returns undefined at once if another host has the data folder open. */
export async function tryOpenMesh(options: MeshOptions): Promise<OpenMesh | undefined> {
  const { warn = warnOnStderr, clock = systemClock } = options;
  const settings = storeSettings(options, process.cwd());
  for (const module of [...Object.values(modules), ...(options.modules ?? [])]) module.checkOptions?.(options);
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
      database: own(await openDatabase(settings.postgresUrl, layout.readModels, warn)),
      data: settings.data,
      clock,
      warn,
      readSecret,
      cores: availableParallelism(),
      machine: { architecture: process.arch, platform: packageVersion() },
      isSoleHost: !settings.eventStoreUrl,
    };
    // An unfinished import is only a warning for a host that runs no jobs, since that host may be about to finish it.
    await checkLogIsWhole(ports.log).catch((error) =>
      options.runJobs === false ? warn("Answers may be incomplete", error) : Promise.reject(error),
    );
    const host = own(new Host(ports, Object.values(modules), { ...options, ...settings }));
    await host.ready;
    const mesh = ownersMesh(host, close);
    const serve = async (connection: HostConnection) =>
      (await import("../cli/serve-forwarded.ts")).serveForwarded(
        connection,
        mesh,
        !!host.dispatcher && !options.onlyJobType,
      );
    own(await serveSocket(layout.socketDirectory, serve));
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

/**
 * Starts a host in this process, and returns a mesh that acts as `owner`. With no options, it stores its data in
 * `.heddle` and needs no server. Throws `FolderInUse` if another host has the data folder open.
 */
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
