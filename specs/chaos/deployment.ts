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
import { addressOf, Cable } from "./cable.ts";
import { type Launch, Site } from "./site.ts";

export interface Deployment {
  readonly sites: readonly Site[];
  /** It has the hosts' data folders and logs, and the containers of the store `files`. */
  readonly folder: string;
  openLog(): Promise<EventLog>;
  /** Has a host bring the read models up to the log's end, as they stand or from nothing. No other may be running. */
  projected(from: "as they stand" | "nothing"): Promise<Database>;
  close(): Promise<void>;
}

type Tuning = Omit<Launch, "options">;

/** Empty settings outrank any in the environment. */
const optionsIn = (folder: string) => ({
  stores: { files: { kind: "folder", path: join(folder, "files") } },
  models: {},
  eventStoreUrl: "",
  postgresUrl: "",
});

async function project(site: Site, overrides: object = {}): Promise<void> {
  await site.open({ runJobs: false, ...overrides });
  await site.ask("project");
  await site.end("SIGTERM");
}

async function endAll(sites: readonly Site[]): Promise<void> {
  await Promise.all(sites.map((site) => site.end("SIGKILL")));
  for (const { front } of sites) front.close();
}

export async function embedded(folder: string, tuning: Tuning = {}): Promise<Deployment> {
  const site = await Site.create("A", folder, { ...tuning, options: optionsIn(folder) });
  const layout = layoutOf(site.data);
  return {
    sites: [site],
    folder,
    openLog: () => openSqliteLog(layout.log),
    async projected(from) {
      if (from === "nothing") rmSync(layout.readModels, { recursive: true, force: true });
      await project(site);
      return openPglite(layout.readModels);
    },
    close: () => endAll([site]),
  };
}

/** Set by infra/with-postgres.sh. */
const { HEDDLE_TEST_POSTGRES_URL: POSTGRES_URL = "", HEDDLE_TEST_POSTGRES_CONTROL: POSTGRES_CONTROL } = process.env;

const connect = (url: string): Database => connectPostgres(url, () => {});

/** Nothing drops it, as it goes with the server. */
const newDatabase = async (): Promise<string> => (await createScratchDatabase(POSTGRES_URL)).url;

const controlPostgres = (action: string) => promisify(exec)(`${POSTGRES_CONTROL} ${action}`, { shell: "bash" });

export type Cluster = Awaited<ReturnType<typeof cluster>>;

/** Each host has a cable of its own to each database. */
export async function cluster(folder: string, hostCount: number, tuning: Tuning = {}) {
  if (!POSTGRES_URL) throw new Error("Start this with npm run chaos, which brings a PostgreSQL.");
  const eventStore = await startEventStore();
  if (!/^esdb:\/\/[^,]+[?&]tls=false/.test(eventStore.url)) {
    throw new Error("To have its connections cut, HEDDLE_TEST_EVENTSTORE_URL must name one node, with tls=false.");
  }
  const eventStoreAddress = addressOf(eventStore.url, 2113);
  const namespace = eventStore.freshNamespace();
  const postgresUrl = await newDatabase();
  const sites: Site[] = [];
  const cables = { log: [] as Cable[], postgres: [] as Cable[] };
  for (const name of "ABC".slice(0, hostCount)) {
    const [log, postgres] = [await Cable.lay(eventStoreAddress), await Cable.lay(addressOf(postgresUrl, 5432))];
    cables.log.push(log);
    cables.postgres.push(postgres);
    const urls = { eventStoreUrl: log.reroute(eventStore.url), postgresUrl: postgres.reroute(postgresUrl) };
    const launch = { ...tuning, options: { ...optionsIn(folder), ...urls, eventStoreNamespace: namespace } };
    sites.push(await Site.create(name, folder, launch));
  }

  return {
    sites,
    folder,
    cables,
    double: eventStore.faults,
    openLog: () => openEventStoreLog({ url: eventStore.url, namespace }),
    async projected(from: Parameters<Deployment["projected"]>[0]) {
      const url = from === "nothing" ? await newDatabase() : postgresUrl;
      await project(sites[0], { postgresUrl: url });
      return connect(url);
    },
    /** A real server is not ours to stop, so it only goes out of every host's reach. */
    async withoutLog(meanwhile: () => Promise<unknown>) {
      eventStore.faults?.stop();
      for (const cable of cables.log) Object.assign(cable, { target: undefined }).cut();
      await meanwhile();
      await eventStore.faults?.resume();
      for (const cable of cables.log) cable.target = eventStoreAddress;
    },
    /** It stops as in a crash, and has to recover. */
    async withoutPostgres(meanwhile: () => Promise<unknown>) {
      await controlPostgres("stop --mode immediate");
      await meanwhile();
      await controlPostgres("start");
    },
    async close() {
      await endAll(sites);
      for (const cable of [...cables.log, ...cables.postgres]) cable.close();
      await eventStore.stop();
    },
  };
}
