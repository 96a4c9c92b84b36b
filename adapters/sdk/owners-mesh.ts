import { HeddleError } from "../../domain/kernel/errors.ts";
import type { Transfer } from "../../services/kernel/audit/export.ts";
import type { Host } from "../../services/kernel/host.ts";
import { OWNER, SYSTEM } from "../../services/kernel/identities.ts";
import type { Mesh } from "../../services/kernel/mesh.ts";
import type { HostOptions } from "../../services/kernel/modules/options.ts";
import type { Clock } from "../../services/kernel/ports/clock.ts";
import type { Warn } from "../../services/kernel/ports/warn.ts";
import { issueLink } from "../../services/kernel/sign-in/sessions.ts";
import { expectedUrl, linkAt } from "../http/address.ts";
import type { ServeOptions, Server } from "../http/server.ts";
import { exportToFile, importFromFile } from "../kernel/audit-files/audit-files.ts";
import type { StoreOptions } from "./settings.ts";

declare module "../../services/kernel/modules/options.ts" {
  interface HostOptions extends StoreOptions {}
}

/** The options of `openMesh`: where to store data, and which node types, jobs and modules the host runs. */
export type MeshOptions = HostOptions &
  Readonly<{
    /** The host's source of time. In tests, pass a `ManualClock` to skip waits. Default: the system's clock. */
    clock?: Clock;
    /** Receives the errors that occur in background work. Default: prints a line on stderr. */
    warn?: Warn;
  }>;

/** A mesh whose host runs in this process. `openMesh` returns one, which acts as `owner` and can close the host. */
export interface OpenMesh extends Mesh {
  /** Aborts if the log was wiped or restored while this host was running. The host then closes itself. */
  readonly halted: AbortSignal;
  /** Stops the host. It lets running steps finish, returns their jobs to their queues, and unlocks the data folder. */
  close(): Promise<void>;
  /** Returns a mesh that acts as this user or service, with their rights. You must have authenticated them yourself. */
  as(identity: string): Mesh;
  /** Serves the HTTP API and the console until the mesh is closed. */
  serve(options?: ServeOptions): Promise<Server>;
  /** Returns a link that signs this user in to the console. It works once, within an hour, for anyone who has it. */
  loginLink(user: string): Promise<string>;
  /** Writes the whole log to a JSON Lines file, which is a consistent copy even while hosts work. */
  exportLog(file: string): Promise<Transfer>;
  /** Fills an empty log from an export. Open the mesh with `runJobs: false`, and with no other host on its log. */
  importLog(file: string): Promise<Transfer>;
  /** Drops the read models and this host's projections, and replays the log into them. No parser or model runs. */
  rebuild(): Promise<void>;
}

const hosts = new WeakMap<OpenMesh, Host>();

/** Returns the host behind a mesh, for the CLI and for the spec kit, which acts as a worker. */
export const hostOf = (mesh: OpenMesh): Host => hosts.get(mesh) as Host;

export function ownersMesh(host: Host, close: () => Promise<void>): OpenMesh {
  const servers: Server[] = [];
  const own: Omit<OpenMesh, keyof Mesh> = {
    halted: host.log.replaced ?? new AbortController().signal,
    close() {
      void host.drain(); // Running steps and HTTP requests finish in parallel.
      return Promise.allSettled(servers.map((server) => server.close())).then(close);
    },
    as(identity) {
      if (identity === SYSTEM.actor)
        throw new HeddleError("AccessDenied", "No caller can act as the system. Name a user or a service.");
      return host.meshFor({ actor: identity?.normalize() ?? "" });
    },
    async serve(options = {}) {
      const server = await (await import("../http/server.ts")).serve(host, options);
      servers.push(server);
      return server;
    },
    async loginLink(user) {
      const { secret } = await issueLink(host, user.normalize());
      return linkAt(servers.at(-1)?.url ?? expectedUrl(), secret);
    },
    exportLog: (file) => exportToFile(host, file),
    importLog: (file) => importFromFile(host, file),
    rebuild: () => host.rebuild(),
  };
  const mesh = Object.assign(host.meshFor(OWNER), own);
  hosts.set(mesh, host);
  return mesh;
}
