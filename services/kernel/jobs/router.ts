import { type Instance, instance as instanceKind, instancePath } from "../../../domain/kernel/instance/instance.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import type { JobSummary } from "../../../domain/kernel/job/job.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { parseSegment } from "../../../domain/kernel/path.ts";
import { SYSTEM } from "../identities.ts";
import type { Kernel } from "../kernel.ts";
import type { RetryQueue } from "../retry-queue.ts";
import type { Backlog } from "./backlog.ts";
import { capabilities, fits, lacks } from "./fit.ts";

/** The name of an unnamed host. Such a host is not registered, so other hosts do not leave jobs queued for it. */
const UNNAMED = "local";

export type Machine = Pick<Instance, "architecture" | "platform">;

export function describeInstance(machine: Machine, declared: Partial<Instance> = {}): Instance {
  const {
    architecture,
    platform,
    modules = {},
    agents = [],
    installPaths = [],
  } = parseArgument(capabilities, declared, "The instance");
  return {
    name: parseSegment(declared.name ?? UNNAMED, "instance name"),
    architecture: architecture ?? machine.architecture,
    platform: platform ?? machine.platform,
    modules,
    agents,
    installPaths,
    disposable: declared.disposable ?? false,
  };
}

/**
 * Registers this instance's capabilities, and parks jobs that no known instance can run. Routing needs no leader,
 * because each host takes only the jobs whose requirements it meets.
 */
export class Router {
  readonly #host: Kernel;
  readonly #backlog: Backlog;
  readonly #retryQueue: RetryQueue;

  constructor(host: Kernel, backlog: Backlog, retryQueue: RetryQueue) {
    this.#host = host;
    this.#backlog = backlog;
    this.#retryQueue = retryQueue;
    const { instance, streams } = host;
    if (instance.name === UNNAMED) return;
    retryQueue.add("register this instance", () =>
      streams.execute(instanceKind, instancePath(instance.name), { type: "Register", instance }, SYSTEM),
    );
  }

  changed(path: string, { status, requires }: JobSummary): void {
    if (status === "queued" && requires && !fits(this.#host.instance, requires))
      this.#retryQueue.add(`route ${path}`, () => this.#route(path));
  }

  /** Rechecks every job, because the instance that it needs may have been retired or have lost a capability. */
  instancesChanged(): void {
    for (const [path, job] of this.#backlog.jobs()) this.changed(path, job);
  }

  async #route(path: string): Promise<void> {
    const job = this.#backlog.job(path);
    if (job?.status !== "queued") return;
    const { instance, isSoleHost, streams } = this.#host;
    const candidates = [instance, ...(isSoleHost ? [] : this.#backlog.instances())];
    const nearest = candidates.map((one) => lacks(one, job.requires)).reduce((a, b) => (b.length < a.length ? b : a));
    if (nearest.length > 0) await streams.execute(jobKind, path, { type: "ParkUnrouted", lacks: nearest }, SYSTEM);
  }
}
