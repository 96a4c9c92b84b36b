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
import type { HostProcess } from "./host-process.ts";
import { Probe } from "./probe.ts";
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

/** One round's share of `total`. */
const shareOf = (total: number, round: number, rounds: number): number =>
  Math.ceil((total * (round + 1)) / rounds) - Math.ceil((total * round) / rounds);

/** Runs a job, and sometimes also waits for its result, updates a node or runs a query. */
async function useHosts(clients: Clients, number: number): Promise<void> {
  const path = await clients.useJob();
  if (number % 10 === 0) await clients.awaitResult(path);
  if (number % 10 === 1) await clients.useTally();
  if (number % 25 === 2) await clients.send((mesh) => mesh.jobs.list({ statuses: ["running"], limit: 10 }));
}

/** Runs three hosts under load, in rounds. Each round has one host fault and a share of the other faults. */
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
    const injected: Record<string, number> = {};
    async function inject(kinds: readonly string[]): Promise<void> {
      const worlds = kinds.map(() => new World(world.between(1, 2 ** 30)));
      for (const [index, kind] of kinds.entries()) {
        await sleep(worlds[index].between(200, ROUND_MS / 2 / kinds.length));
        const context = { world: worlds[index], cluster: deployment, clients, skewMsMax: size.skewMsMax };
        appendFileSync(join(folder, "faults.log"), `${new Date().toISOString()} ${kind}\n`);
        await trial.await(`the end of a ${kind}`, FAULTS[kind](context));
        injected[kind] = (injected[kind] ?? 0) + 1;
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
      await Promise.all([inject([ofHost]), inject(beside), sleep(ROUND_MS)]);
    }
    const byKind = Object.keys(FAULTS).flatMap((kind) => (injected[kind] ? [[`  ${kind}`, injected[kind]]] : []));
    const figures = { log: deployment.double ? "double" : "server", faults: rounds + otherCount };
    return { figures: { ...figures, ...Object.fromEntries(byKind) }, violations: [] };
  });
}

/** Returns the time until the step runs on another host. */
async function killInStep(probe: Probe, host: HostProcess): Promise<number> {
  const signalledAtMs = performance.now();
  const [successor] = await Promise.all([probe.held(host), host.end("SIGKILL")]);
  return successor.atMs - signalledAtMs;
}

/** Returns the time from the step's end until another host has finished the job. If the step is repeated, it hangs. */
async function stopInStep(probe: Probe, host: HostProcess, { clients, deployment }: Trial): Promise<number> {
  const stepEndsAtMs = performance.now() + STEP_AFTER_STOP_MS;
  const other = deployment.hosts.find((one) => one !== host);
  const finished = clients.send((mesh) => mesh.jobs.at(probe.path).result(), other).then(() => performance.now());
  const [finishedAtMs] = await Promise.all([finished, host.end("SIGTERM")]);
  return finishedAtMs - stepEndsAtMs;
}

const TAKEOVERS = [
  { what: "kill -9", takeOver: killInStep, limitMs: 10_000 },
  { what: "its step's end under SIGTERM", takeOver: stopInStep, limitMs: 1_000 },
] as const;

/**
 * Stops or kills a host during a step, and measures how soon the job continues elsewhere. There are no other faults.
 */
export async function failover({ seed, size, folder }: Run): Promise<Findings> {
  const world = new World(seed);
  return Trial.run(seed, await cluster(folder, 3), async (trial) => {
    const { hosts } = trial.deployment;
    const findings = { figures: {}, violations: [] };
    for (const { what, takeOver, limitMs } of TAKEOVERS) {
      const timesMs: number[] = [];
      while (timesMs.length < size.takeovers) {
        const probe = new Probe(trial.clients, hosts, world.pick(hosts));
        const { host } = await trial.await("a probe", probe.held());
        // The signal may come at any point between two heartbeats.
        await sleep(world.between(0, 3_000));
        timesMs.push(Math.round(await trial.await("a takeover", takeOver(probe, host, trial))));
        probe.release();
        await trial.await("a restart", host.start());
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

async function startSecondHost(data: string): Promise<Violation[]> {
  const command = [packageFile("dist/bundle/cli/main.js"), "serve", "--port", "0", "--data", data];
  const { stderr } = await promisify(execFile)(process.execPath, command, { timeout: 120_000 }).catch((error) => error);
  return stderr.includes("has a host already") ? [] : [{ invariant: "a folder has one host", detail: stderr }];
}

/** Kills an embedded host during writes, in every round. Some rounds kill it again while it recovers. */
export async function kills({ seed, size, folder }: Run): Promise<Findings> {
  const world = new World(seed);
  return Trial.run(seed, await embedded(folder), async (trial) => {
    const { clients, deployment } = trial;
    const [host] = deployment.hosts;
    let killsAtStart = 0;
    for (let round = 0; round < size.killRounds; round++) {
      const query = () => clients.send((mesh) => mesh.jobs.list({ limit: 1 }));
      const write = () => Promise.all([clients.useJob(world.spanMs(50)), clients.useTally()]);
      // A query opens PGlite, so that the kill also interrupts a projection.
      await trial.await("an answer", Promise.all([write(), round % ROUNDS_PER_QUERY === 0 && query()]));
      let isKilled = false;
      const keepWriting = async () => {
        while (!isKilled) await write();
      };
      for (let left = WRITERS; left > 0; left--) trial.begin(keepWriting());
      await sleep(world.between(10, 200));
      await host.end("SIGKILL");
      isKilled = true;
      if (world.chance(0.1)) {
        await Promise.all([host.open(), sleep(world.between(200, 800)).then(() => host.end("SIGKILL"))]);
        killsAtStart++;
      }
      await trial.await("a restart", host.start());
    }
    const figures = { "kills amid writes": size.killRounds, "kills during a start": killsAtStart };
    return { figures, violations: await trial.await("a second host to give up", startSecondHost(host.data)) };
  });
}
