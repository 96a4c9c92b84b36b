import { setTimeout as sleep } from "node:timers/promises";
import { collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { JOB_STATUSES } from "../../domain/kernel/job/job.ts";
import { idOf } from "../../domain/kernel/path.ts";
import { everyItem, PAGE_ITEMS_MAX } from "../../projections/kernel/page.ts";
import type { Host } from "../../services/kernel/host.ts";
import { SYSTEM } from "../../services/kernel/identities.ts";

/** A scrape waits at most this long for the read models, and then reports this value as their lag. */
const LAG_MS_MAX = 5_000;

let ofProcess: Registry | undefined;

/** The default collectors cannot be stopped, so a process that starts a second server reuses them. */
function processMetrics(): Registry {
  if (ofProcess) return ofProcess;
  ofProcess = new Registry();
  collectDefaultMetrics({ register: ofProcess });
  return ofProcess;
}

/** What Prometheus scrapes. No label holds a partition, a path or a user. */
export class Metrics {
  readonly #host: Host;
  readonly #registry = Registry.merge([processMetrics()]);
  readonly #calls = new Histogram({
    name: "heddle_call_seconds",
    help: "How long API calls took, by operation and error code.",
    labelNames: ["operation", "code"],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10],
    registers: [this.#registry],
  });
  readonly #depth = new Gauge({
    name: "heddle_queue_jobs",
    help: "Unfinished and failed jobs, by the name of their queue, in all partitions.",
    labelNames: ["queue", "status"],
    registers: [this.#registry],
  });
  readonly #lag = new Gauge({
    name: "heddle_projection_lag_seconds",
    help: "How long the read models took to catch up with this host's writes, measured at the scrape.",
    registers: [this.#registry],
  });

  constructor(host: Host) {
    this.#host = host;
    for (const { timesMs$, ...settings } of host.timings) {
      const histogram = new Histogram({ ...settings, buckets: [...settings.buckets], registers: [this.#registry] });
      timesMs$.subscribe((ms) => histogram.observe(ms / 1_000));
    }
  }

  called(operation: string, code: string, ms: number): void {
    this.#calls.observe({ operation, code }, ms / 1_000);
  }

  countConnections(count: () => number): void {
    new Gauge({
      name: "heddle_live_connections",
      help: "Open connections for live updates.",
      registers: [this.#registry],
      collect() {
        this.set(count());
      },
    });
  }

  async scrape(): Promise<Readonly<{ type: string; text: string }>> {
    const startMs = performance.now();
    const caughtUp = this.#host.readModels.query(async () => true).catch(() => false);
    const isCurrent = await Promise.race([caughtUp, sleep(LAG_MS_MAX, false, { ref: false })]);
    this.#lag.set((isCurrent ? performance.now() - startMs : LAG_MS_MAX) / 1_000);
    if (isCurrent) await this.#measureQueues();
    return { type: this.#registry.contentType, text: await this.#registry.metrics() };
  }

  async #measureQueues(): Promise<void> {
    const { queues } = this.#host.meshFor(SYSTEM);
    const all = [];
    for await (const queue of everyItem((after) => queues.list({ after, limit: PAGE_ITEMS_MAX }))) all.push(queue);
    this.#depth.reset();
    for (const { path, jobs } of all) {
      for (const status of JOB_STATUSES.filter((one) => one !== "succeeded" && one !== "cancelled")) {
        this.#depth.inc({ queue: idOf(path), status }, jobs[status] ?? 0);
      }
    }
  }
}
