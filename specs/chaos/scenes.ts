import { execFile } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { packageFile } from "../../adapters/kernel/package-files.ts";
import type { Violation } from "../simulation/checker.ts";
import { World } from "../simulation/world.ts";
import { STEP_AFTER_STOP_MS } from "./app.js";
import type { Clients } from "./clients.ts";
import { cluster, embedded } from "./deployment.ts";
import { FAULTS, HOST_FAULTS, OTHER_FAULTS } from "./faults.ts";
import { Probe } from "./probe.ts";
import type { Site } from "./site.ts";
import type { Size } from "./sizes.ts";
import { type Findings, Trial } from "./trial.ts";

export type Run = Readonly<{ seed: number; size: Size; folder: string; without?: string }>;

const ROUND_MS = 4_000;
const DOCUMENTS_PER_CONTAINER = 20;

function shuffled<Item>(world: World, items: readonly Item[]): Item[] {
  return items
    .map((item) => ({ item, rank: world.random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

/** The part of `total` that falls to one of so many rounds. */
const shareOf = (total: number, round: number, rounds: number): number =>
  Math.ceil((total * (round + 1)) / rounds) - Math.ceil((total * round) / rounds);

/** A job, and now and then a wait for its result, an update or a query. */
async function useHosts(clients: Clients, number: number): Promise<void> {
  const path = await clients.useJob();
  if (number % 10 === 0) await clients.awaitResult(path);
  if (number % 10 === 1) await clients.useTally();
  if (number % 25 === 2) await clients.send((mesh) => mesh.jobs.list({ status: "running", limit: 10 }));
}

/** Three hosts under load, in rounds. Each has one fault of a host, and its share of the others meanwhile. */
export async function storm({ seed, size, folder, without }: Run): Promise<Findings> {
  const world = new World(seed);
  const deal = (kinds: object) =>
    shuffled(
      world,
      Object.keys(kinds).flatMap((kind) => Array(size.faults[kind] ?? 0).fill(kind)),
    );
  const [ofHosts, others] = [deal(HOST_FAULTS), deal(OTHER_FAULTS)];
  const [otherCount, rounds] = [others.length, ofHosts.length];
  const deployment = await cluster(folder, 3, { without });

  return Trial.run(seed, deployment, async (trial) => {
    const { clients } = trial;
    const struck: Record<string, number> = {};
    async function strike(kinds: readonly string[]): Promise<void> {
      const worlds = kinds.map(() => new World(world.between(1, 2 ** 30)));
      for (const [index, kind] of kinds.entries()) {
        await sleep(worlds[index].between(200, ROUND_MS / 2 / kinds.length));
        const scene = { world: worlds[index], cluster: deployment, clients, skewMsMax: size.skewMsMax };
        appendFileSync(join(folder, "faults.log"), `${new Date().toISOString()} ${kind}\n`);
        await trial.await(`the end of a ${kind}`, FAULTS[kind](scene));
        struck[kind] = (struck[kind] ?? 0) + 1;
      }
    }

    let [jobCount, documentCount] = [0, 0];
    for (const [round, ofHost] of ofHosts.entries()) {
      for (let left = shareOf(size.jobs, round, rounds); left > 0; left--) {
        trial.begin(sleep(world.between(0, ROUND_MS), jobCount++).then((number) => useHosts(clients, number)));
      }
      for (; documentCount < (size.documents * (round + 1)) / rounds; documentCount += DOCUMENTS_PER_CONTAINER) {
        trial.begin(clients.useContainer(DOCUMENTS_PER_CONTAINER));
      }
      const beside = others.splice(0, shareOf(otherCount, round, rounds));
      await Promise.all([strike([ofHost]), strike(beside), sleep(ROUND_MS)]);
    }
    const byKind = Object.keys(FAULTS).flatMap((kind) => (struck[kind] ? [[`  ${kind}`, struck[kind]]] : []));
    const figures = { log: deployment.double ? "double" : "server", faults: rounds + otherCount };
    return { figures: { ...figures, ...Object.fromEntries(byKind) }, violations: [] };
  });
}

/** Gives the time until the step runs on another host. */
async function killInStep(probe: Probe, site: Site): Promise<number> {
  const signalledAtMs = performance.now();
  const [heir] = await Promise.all([probe.held(site), site.end("SIGKILL")]);
  return heir.atMs - signalledAtMs;
}

/** Gives the time from the step's end until another host has finished the job. It never does if it repeats the step. */
async function stopInStep(probe: Probe, site: Site, { clients, deployment }: Trial): Promise<number> {
  const stepEndsAtMs = performance.now() + STEP_AFTER_STOP_MS;
  const other = deployment.sites.find((one) => one !== site);
  const finished = clients.send((mesh) => mesh.jobs.at(probe.path).result(), other).then(() => performance.now());
  const [finishedAtMs] = await Promise.all([finished, site.end("SIGTERM")]);
  return finishedAtMs - stepEndsAtMs;
}

const TAKEOVERS = [
  { what: "kill -9", takeOver: killInStep, limitMs: 10_000 },
  { what: "its step's end under SIGTERM", takeOver: stopInStep, limitMs: 1_000 },
] as const;

/** Signals one host while it is in a step, and times until the job goes on elsewhere. Nothing else is broken. */
export async function failover({ seed, size, folder }: Run): Promise<Findings> {
  const world = new World(seed);
  return Trial.run(seed, await cluster(folder, 3), async (trial) => {
    const { sites } = trial.deployment;
    const findings = { figures: {}, violations: [] };
    for (const { what, takeOver, limitMs } of TAKEOVERS) {
      const timesMs: number[] = [];
      while (timesMs.length < size.takeovers) {
        const probe = new Probe(trial.clients, sites, world.pick(sites));
        const { site } = await trial.await("a probe", probe.held());
        // The signal may come at any point between two beats.
        await sleep(world.between(0, 3_000));
        timesMs.push(Math.round(await trial.await("a takeover", takeOver(probe, site, trial))));
        probe.release();
        await trial.await("a restart", site.start());
      }
      findings.figures[`ms until a job runs again after ${what}`] = timesMs.sort((a, b) => a - b).join(" ");
      for (const ms of timesMs.filter((ms) => ms > limitMs)) {
        findings.violations.push({ invariant: `jobs run again within ${limitMs} ms of ${what}`, detail: `${ms} ms` });
      }
    }
    return findings;
  });
}

const WRITERS = 4;
const ROUNDS_PER_QUERY = 5;

async function intrude(data: string): Promise<Violation[]> {
  const command = [packageFile("dist/bundle/cli/main.js"), "serve", "--port", "0", "--data", data];
  const { stderr } = await promisify(execFile)(process.execPath, command, { timeout: 120_000 }).catch((error) => error);
  return stderr.includes("has a host already") ? [] : [{ invariant: "a folder has one host", detail: stderr }];
}

/** An embedded host is killed amid writes, round after round. In some it is killed again as it recovers. */
export async function kills({ seed, size, folder }: Run): Promise<Findings> {
  const world = new World(seed);
  return Trial.run(seed, await embedded(folder), async (trial) => {
    const { clients, deployment } = trial;
    const [site] = deployment.sites;
    let killsAtStart = 0;
    for (let round = 0; round < size.killRounds; round++) {
      const query = () => clients.send((mesh) => mesh.jobs.list({ limit: 1 }));
      const write = () => Promise.all([clients.useJob(world.spanMs(50)), clients.useTally()]);
      // A query opens PGlite, which is then killed as it projects.
      await trial.await("an answer", Promise.all([write(), round % ROUNDS_PER_QUERY === 0 && query()]));
      let isKilled = false;
      const keepWriting = async () => {
        while (!isKilled) await write();
      };
      for (let left = WRITERS; left > 0; left--) trial.begin(keepWriting());
      await sleep(world.between(10, 200));
      await site.end("SIGKILL");
      isKilled = true;
      if (world.chance(0.1)) {
        await Promise.all([site.open(), sleep(world.between(200, 800)).then(() => site.end("SIGKILL"))]);
        killsAtStart++;
      }
      await trial.await("a restart", site.start());
    }
    const figures = { "kills amid writes": size.killRounds, "kills during a start": killsAtStart };
    return { figures, violations: await trial.await("a second host to give up", intrude(site.data)) };
  });
}
