import { setTimeout as sleep } from "node:timers/promises";
import type { World } from "../simulation/world.ts";
import type { Clients } from "./clients.ts";
import type { Cluster } from "./deployment.ts";
import type { HostProcess } from "./host-process.ts";
import { Probe } from "./probe.ts";
import type { TcpProxy } from "./tcp-proxy.ts";

const OUTAGE_MS_MAX = 2_000;
const SWALLOW_MS_MAX = 1_000;

/** Each fault has its own random `world`, so a seed gives the same faults whatever the timing of the processes. */
export type FaultContext = Readonly<{ world: World; cluster: Cluster; clients: Clients; skewMsMax: number }>;

type Fault = (context: FaultContext) => Promise<unknown>;

const restarting =
  (signal: "SIGKILL" | "SIGTERM"): Fault =>
  async ({ world, cluster }) => {
    const host = world.pick(cluster.hosts);
    await host.end(signal);
    await host.start();
  };

/** Freezes a host in a step. It wakes after another host has taken over, and tries to record the step. */
async function freeze({ world, cluster: { hosts }, clients }: FaultContext): Promise<void> {
  const probe = new Probe(clients, hosts, world.pick(hosts));
  const { host } = await probe.held();
  host.freeze();
  const successor = await probe.held(host);
  // The other hosts must keep answering queries, whatever locks the frozen host holds in PostgreSQL.
  await clients.send(() => clients.meshOf(successor.host).jobs.list({ limit: 1 }));
  await sleep(world.between(0, 500));
  host.thaw();
  await host.ask("releaseAndWait", probe.path);
  probe.release();
}

const outage = (world: World) => () => sleep(world.between(200, OUTAGE_MS_MAX));

const frontsOf = (hosts: readonly HostProcess[]) => hosts.map(({ front }) => front);

async function swallow(world: World, proxies: readonly TcpProxy[]): Promise<void> {
  const proxy = world.pick(proxies);
  proxy.swallowReplies();
  await sleep(world.between(200, SWALLOW_MS_MAX));
  proxy.cut();
}

/** Each round injects one of these. */
export const HOST_FAULTS = {
  "kill -9": restarting("SIGKILL"),
  "orderly stop": restarting("SIGTERM"),
  "freeze past the lease": freeze,
} satisfies Record<string, Fault>;

/** These are injected while a host fault is in progress. */
export const OTHER_FAULTS = {
  "restart of the log": ({ world, cluster }) => cluster.withoutLog(outage(world)),
  "restart of PostgreSQL": ({ world, cluster }) => cluster.withoutPostgres(outage(world)),
  "cut from the log": async ({ world, cluster }) => world.pick(cluster.proxies.log).cut(),
  "cut from PostgreSQL": async ({ world, cluster }) => world.pick(cluster.proxies.postgres).cut(),
  "lost replies of the log": ({ world, cluster }) => swallow(world, cluster.proxies.log),
  "lost replies of PostgreSQL": ({ world, cluster }) => swallow(world, cluster.proxies.postgres),
  "lost replies to clients": ({ world, cluster }) => swallow(world, frontsOf(cluster.hosts)),
  "skewed clock": async ({ world, cluster, skewMsMax }) =>
    world.pick(cluster.hosts).skewClock(world.between(-skewMsMax, skewMsMax)),
} satisfies Record<string, Fault>;

export const FAULTS: Record<string, Fault> = { ...HOST_FAULTS, ...OTHER_FAULTS };
