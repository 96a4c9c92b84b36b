import { exec } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { openEventStoreLog } from "../../adapters/kernel/eventstoredb/eventstore-log.ts";
import { layoutOf } from "../../adapters/kernel/folder/layout.ts";
import { openPglite } from "../../adapters/kernel/postgres/pglite.ts";
import { connectPostgres } from "../../adapters/kernel/postgres/postgres.ts";
import { createScratchDatabase } from "../../adapters/kernel/postgres/scratch-database.ts";
import { openSqliteLog } from "../../adapters/kernel/sqlite/sqlite-log.ts";
import type { Database } from "../../services/kernel/ports/database.ts";
import type { EventLog } from "../../services/kernel/ports/event-log.ts";
import { startEventStore } from "../support/logs.ts";
import { HostProcess, type Launch } from "./host-process.ts";
import { addressOf, TcpProxy } from "./tcp-proxy.ts";

export interface Deployment {
  readonly hosts: readonly HostProcess[];
  /** Holds the hosts' data folders and logs, and the containers of the store `files`. */
  readonly folder: string;
  openLog(): Promise<EventLog>;
  /**
   * Starts a host that brings the read models up to date, from their current state or from scratch. No other may be
   * running.
   */
  projected(from: "current state" | "scratch"): Promise<Database>;
  close(): Promise<void>;
}

type Tuning = Omit<Launch, "options">;

/** The empty settings override any in the environment. */
const optionsIn = (folder: string) => ({
  stores: { files: { kind: "folder", path: join(folder, "files") } },
  models: {},
  eventStoreUrl: "",
  postgresUrl: "",
});

async function project(host: HostProcess, overrides: object = {}): Promise<void> {
  await host.open({ runJobs: false, ...overrides });
  await host.ask("project");
  await host.end("SIGTERM");
}

async function endAll(hosts: readonly HostProcess[]): Promise<void> {
  await Promise.all(hosts.map((host) => host.end("SIGKILL")));
  for (const { front } of hosts) front.close();
}

export async function embedded(folder: string, tuning: Tuning = {}): Promise<Deployment> {
  const host = await HostProcess.create("A", folder, { ...tuning, options: optionsIn(folder) });
  const layout = layoutOf(host.data);
  return {
    hosts: [host],
    folder,
    openLog: () => openSqliteLog(layout.log),
    async projected(from) {
      if (from === "scratch") rmSync(layout.readModels, { recursive: true, force: true });
      await project(host);
      return openPglite(layout.readModels);
    },
    close: () => endAll([host]),
  };
}

/** Set by infra/with-postgres.sh. */
const { HEDDLE_TEST_POSTGRES_URL: POSTGRES_URL = "", HEDDLE_TEST_POSTGRES_CONTROL: POSTGRES_CONTROL } = process.env;

const connect = (url: string): Database => connectPostgres(url, () => {});

/** The database is never dropped, because the whole server is temporary. */
const newDatabase = async (): Promise<string> => (await createScratchDatabase(POSTGRES_URL)).url;

const controlPostgres = (action: string) => promisify(exec)(`${POSTGRES_CONTROL} ${action}`, { shell: "bash" });

export type Cluster = Awaited<ReturnType<typeof cluster>>;

/** Starts a cluster in which each host has its own proxy to each database. */
export async function cluster(folder: string, hostCount: number, tuning: Tuning = {}) {
  if (!POSTGRES_URL) throw new Error("Start this with npm run chaos, which starts a PostgreSQL server.");
  const eventStore = await startEventStore();
  if (!/^esdb:\/\/[^,]+[?&]tls=false/.test(eventStore.url)) {
    throw new Error(
      "HEDDLE_TEST_EVENTSTORE_URL must name one node, with tls=false, so that its connections can be cut.",
    );
  }
  const eventStoreAddress = addressOf(eventStore.url, 2113);
  const namespace = eventStore.freshNamespace();
  const postgresUrl = await newDatabase();
  const hosts: HostProcess[] = [];
  const proxies = { log: [] as TcpProxy[], postgres: [] as TcpProxy[] };
  for (const name of "ABC".slice(0, hostCount)) {
    const [log, postgres] = [
      await TcpProxy.start(eventStoreAddress),
      await TcpProxy.start(addressOf(postgresUrl, 5432)),
    ];
    proxies.log.push(log);
    proxies.postgres.push(postgres);
    const urls = { eventStoreUrl: log.reroute(eventStore.url), postgresUrl: postgres.reroute(postgresUrl) };
    const launch = { ...tuning, options: { ...optionsIn(folder), ...urls, eventStoreNamespace: namespace } };
    hosts.push(await HostProcess.create(name, folder, launch));
  }

  return {
    hosts,
    folder,
    proxies,
    double: eventStore.faults,
    openLog: () => openEventStoreLog({ url: eventStore.url, namespace }),
    async projected(from: Parameters<Deployment["projected"]>[0]) {
      const url = from === "scratch" ? await newDatabase() : postgresUrl;
      await project(hosts[0], { postgresUrl: url });
      return connect(url);
    },
    /** Stops the double. A real server is not stopped, but only made unreachable for every host. */
    async withoutLog(meanwhile: () => Promise<unknown>) {
      eventStore.faults?.stop();
      for (const proxy of proxies.log) Object.assign(proxy, { target: undefined }).cut();
      await meanwhile();
      await eventStore.faults?.resume();
      for (const proxy of proxies.log) proxy.target = eventStoreAddress;
    },
    /** Stops PostgreSQL as a crash would, so that it has to recover. */
    async withoutPostgres(meanwhile: () => Promise<unknown>) {
      await controlPostgres("stop --mode immediate");
      await meanwhile();
      await controlPostgres("start");
    },
    async close() {
      await endAll(hosts);
      for (const proxy of [...proxies.log, ...proxies.postgres]) proxy.close();
      await eventStore.stop();
    },
  };
}
