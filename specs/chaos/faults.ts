import { setTimeout as sleep } from "node:timers/promises";
import type { World } from "../simulation/world.ts";
import type { Cable } from "./cable.ts";
import type { Clients } from "./clients.ts";
import type { Cluster } from "./deployment.ts";
import { Probe } from "./probe.ts";
import type { Site } from "./site.ts";

const OUTAGE_MS_MAX = 2_000;
const SWALLOW_MS_MAX = 1_000;

/** A fault draws only from its own `world`, so a seed gives the same ones however the processes are timed. */
export type Scene = Readonly<{ world: World; cluster: Cluster; clients: Clients; skewMsMax: number }>;

type Fault = (scene: Scene) => Promise<unknown>;

const restarting =
  (signal: "SIGKILL" | "SIGTERM"): Fault =>
  async ({ world, cluster }) => {
    const site = world.pick(cluster.sites);
    await site.end(signal);
    await site.start();
  };

/** The host wakes in the middle of a step that another has taken over, and tries to record it. */
async function freeze({ world, cluster: { sites }, clients }: Scene): Promise<void> {
  const probe = new Probe(clients, sites, world.pick(sites));
  const { site } = await probe.held();
  site.freeze();
  const heir = await probe.held(site);
  // Whatever the frozen host holds in PostgreSQL, the others must go on answering queries.
  await clients.send(() => clients.meshOf(heir.site).jobs.list({ limit: 1 }));
  await sleep(world.between(0, 500));
  site.thaw();
  await site.ask("releaseAndWait", probe.path);
  probe.release();
}

const outage = (world: World) => () => sleep(world.between(200, OUTAGE_MS_MAX));

const frontsOf = (sites: readonly Site[]) => sites.map(({ front }) => front);

async function swallow(world: World, cables: readonly Cable[]): Promise<void> {
  const cable = world.pick(cables);
  cable.swallowReplies();
  await sleep(world.between(200, SWALLOW_MS_MAX));
  cable.cut();
}

/** One of these strikes in each round. */
export const HOST_FAULTS = {
  "kill -9": restarting("SIGKILL"),
  "orderly stop": restarting("SIGTERM"),
  "freeze past the lease": freeze,
} satisfies Record<string, Fault>;

/** These strike beside it. */
export const OTHER_FAULTS = {
  "restart of the log": ({ world, cluster }) => cluster.withoutLog(outage(world)),
  "restart of PostgreSQL": ({ world, cluster }) => cluster.withoutPostgres(outage(world)),
  "cut from the log": async ({ world, cluster }) => world.pick(cluster.cables.log).cut(),
  "cut from PostgreSQL": async ({ world, cluster }) => world.pick(cluster.cables.postgres).cut(),
  "lost replies of the log": ({ world, cluster }) => swallow(world, cluster.cables.log),
  "lost replies of PostgreSQL": ({ world, cluster }) => swallow(world, cluster.cables.postgres),
  "lost replies to clients": ({ world, cluster }) => swallow(world, frontsOf(cluster.sites)),
  "skewed clock": async ({ world, cluster, skewMsMax }) =>
    world.pick(cluster.sites).skewClock(world.between(-skewMsMax, skewMsMax)),
} satisfies Record<string, Fault>;

export const FAULTS: Record<string, Fault> = { ...HOST_FAULTS, ...OTHER_FAULTS };
