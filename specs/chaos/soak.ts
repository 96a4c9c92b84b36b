import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { lastValueFrom, merge, takeUntil, timer } from "rxjs";
import { Tally } from "./app.js";
import type { Clients } from "./clients.ts";
import { cluster, type Deployment, embedded } from "./deployment.ts";
import type { Run } from "./scenarios.ts";
import { type Findings, Trial } from "./trial.ts";

/** These jobs fill the caches, which small-caches.js has shrunk. */
const WARM_UP_JOBS = 1_500;
/** Each user waits for its job, so a slow machine gets less work and builds up no backlog. */
const USERS = 30;
const THINK_MS = 6_000;
const SUBSCRIPTION_MS = 3_000;
const SAMPLE_INTERVAL_MS = 15_000;

const MEGABYTE = 2 ** 20;
const CAPS = { heapMegabytesMax: 256 };
/** In megabytes. Node ends a host whose heap passes its cap. */
const MEASURES = [
  { name: "heapUsed", cap: CAPS.heapMegabytesMax, growthMax: 2 },
  { name: "rss", cap: 2_048, growthMax: 32 },
];
const STEADY = "memory stays under its cap, and does not grow";

const median = (values: readonly number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs a job to its end, and sometimes also an update, a query, subscriptions, a search or an ingestion. */
async function useHosts(clients: Clients, number: number): Promise<void> {
  await clients.awaitResult(await clients.useJob(5));
  const every = (count: number) => number % count === 0;
  const tally = every(5) ? await clients.useTally() : "";
  if (every(12)) await clients.send((mesh) => mesh.jobs.list({ statuses: ["parked"], limit: 10 }));
  if (every(40)) {
    await clients.send((mesh) => {
      const news = merge(mesh.node(Tally, tally).changes$, mesh.syncedQuery(`path:${tally}`));
      return lastValueFrom(news.pipe(takeUntil(timer(SUBSCRIPTION_MS))), { defaultValue: undefined });
    });
  }
  if (every(240)) await clients.send((mesh) => mesh.documents.search(`order ${number} leaves Leeds`));
  if (every(480)) await clients.useContainer(4);
}

/** Compares the median of the first quarter of the samples with the median of the last quarter. */
function judge(name: string, samples: readonly any[]): Findings {
  const findings = { figures: {}, violations: [] };
  const quarter = samples.length / 4;
  for (const { name: measure, cap, growthMax } of MEASURES) {
    const megabytes = samples.map((sample) => sample[measure] / MEGABYTE);
    const medians = [0, 1, 2, 3].map((place) => median(megabytes.slice(place * quarter, (place + 1) * quarter)));
    const what = `${measure} of host ${name}, MB by quarter`;
    findings.figures[what] = medians.map((value) => value.toFixed(1)).join(" ");
    if (medians[3] - medians[0] > growthMax || Math.max(...megabytes) > cap) {
      findings.violations.push({ invariant: STEADY, detail: `${what}: ${findings.figures[what]}` });
    }
  }
  return findings;
}

function soakOn(deployment: Deployment, { seed, size, folder }: Run): Promise<Findings> {
  return Trial.run(seed, deployment, async (trial) => {
    const { clients } = trial;
    const { hosts } = deployment;
    let [jobCount, isOver] = [0, false];
    const use = () => trial.await("a job", useHosts(clients, jobCount++));
    await pLimit(USERS).map(Array(WARM_UP_JOBS).keys(), use);
    async function keepUsing(): Promise<void> {
      while (!isOver) await Promise.all([use(), sleep(2 * THINK_MS * Math.random())]);
    }
    for (let left = USERS; left > 0; left--) trial.begin(keepUsing());
    const samples: any[][] = [];
    try {
      while (samples.length * SAMPLE_INTERVAL_MS < size.soakMinutes * 60_000) {
        const [sample] = await trial.await(
          "a sample",
          Promise.all([Promise.all(hosts.map((host) => host.ask("memory"))), sleep(SAMPLE_INTERVAL_MS)]),
        );
        samples.push(sample);
        appendFileSync(join(folder, "memory.log"), `${JSON.stringify({ jobCount, sample })}\n`);
      }
    } finally {
      isOver = true;
    }
    const judged = hosts.map(({ name }, place) =>
      judge(
        name,
        samples.map((sample) => sample[place]),
      ),
    );
    return {
      figures: Object.assign(
        { "minutes at a steady load": size.soakMinutes, "jobs in that time": jobCount - WARM_UP_JOBS },
        ...judged.map(({ figures }) => figures),
      ),
      violations: judged.flatMap(({ violations }) => violations),
    };
  });
}

export const soak = async (run: Run) => soakOn(await cluster(run.folder, 2, CAPS), run);

export const soakEmbedded = async (run: Run) => soakOn(await embedded(run.folder, CAPS), run);
