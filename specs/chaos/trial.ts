import { setMaxListeners } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { StoredRecord } from "../../services/kernel/ports/event-log.ts";
import { readLog } from "../../services/kernel/streams/records.ts";
import { FENCED, ONCE, type Violation } from "../simulation/checker.ts";
import { World } from "../simulation/world.ts";
import { CLEAR, checkLog, checkReplay, rowsOf } from "./checker.ts";
import { Clients } from "./clients.ts";
import type { Deployment } from "./deployment.ts";

export const ALIVE = "no host crashes or hangs";

/** This only has to catch a hang, so it is much longer than a lease plus the worst clock skew. */
const TIMEOUT_MS = 400_000;
const POLL_INTERVAL_MS = 500;

const CHECKED_PREFIXES = ["job-", "node-", "document-"];
const PERMANENT_VIOLATIONS = [ONCE, FENCED, CLEAR];

export type Findings = Readonly<{ figures: Record<string, number | string>; violations: readonly Violation[] }>;

/** One run of a scenario: the hosts, their clients, and the violations that are found. */
export class Trial {
  readonly deployment: Deployment;
  clients!: Clients;
  readonly #log: StoredRecord[] = [];
  readonly #calls = new Set<Promise<unknown>>();
  readonly #failure = new AbortController();

  private constructor(deployment: Deployment) {
    this.deployment = deployment;
    setMaxListeners(0, this.#failure.signal);
    for (const host of deployment.hosts) host.on("crashed", (detail) => this.#failure.abort(new Error(detail)));
  }

  /** Starts the hosts, runs the scenario, waits for all work to finish, and checks the result. */
  static async run(seed: number, deployment: Deployment, play: (trial: Trial) => Promise<Findings>): Promise<Findings> {
    const trial = new Trial(deployment);
    try {
      await trial.await("the hosts to start", Promise.all(deployment.hosts.map((host) => host.start())));
      trial.clients = await Clients.connect(new World(-seed), deployment);
      const played = await play(trial);
      const judged = await trial.#judge();
      return {
        figures: { ...played.figures, ...judged.figures },
        violations: [...played.violations, ...judged.violations],
      };
    } catch (error) {
      // Kills the hosts first, so that nothing more is acknowledged while the log is read.
      await Promise.all(deployment.hosts.map((host) => host.end("SIGKILL")));
      const violations = [{ invariant: ALIVE, detail: `${error}` }];
      return { figures: {}, violations: [...violations, ...(trial.clients ? await trial.#checkLog() : [])] };
    } finally {
      trial.clients?.close();
      await deployment.close();
    }
  }

  /** Tracks client work that runs in the background and must finish. */
  begin(call: Promise<unknown>): void {
    this.#calls.add(call);
    call.then(
      () => this.#calls.delete(call),
      (error) => this.#failure.abort(error),
    );
  }

  /** Waits for the work, and rejects if a host crashes or the timeout passes. */
  async await<Result>(what: string, work: Promise<Result>): Promise<Result> {
    const { signal } = this.#failure;
    signal.throwIfAborted();
    const timer = setTimeout(() => this.#failure.abort(new Error(`Timed out waiting for ${what}.`)), TIMEOUT_MS);
    let giveUp = () => {};
    return new Promise<Result>((resolve, reject) => {
      giveUp = () => reject(signal.reason);
      signal.addEventListener("abort", giveUp);
      work.then(resolve, reject);
    }).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
    });
  }

  /** Reads the log's new records, and returns whether there were any. */
  async #catchUp(): Promise<boolean> {
    const known = this.#log.length;
    const log = await this.deployment.openLog();
    for await (const records of readLog(log, CHECKED_PREFIXES, this.#log.at(-1)?.position)) this.#log.push(...records);
    await log.close();
    return this.#log.length > known;
  }

  async #checkLog(): Promise<Violation[]> {
    await this.#catchUp();
    const violations = checkLog(this.#log, this.clients.acknowledged);
    if (violations.length > 0) {
      const lines = this.#log.map(({ stream, type, data, metadata }) => `${stream} ${type} ${data} ${metadata}\n`);
      await writeFile(join(this.deployment.folder, "events.log"), lines.join(""));
    }
    return violations;
  }

  /**
   * Waits until all work has finished, or the log has been idle for too long. A permanent violation ends the wait at
   * once.
   */
  async #untilIdle(): Promise<void> {
    const { acknowledged } = this.clients;
    for (
      let lastEventAtMs = performance.now();
      performance.now() - lastEventAtMs < TIMEOUT_MS;
      await sleep(POLL_INTERVAL_MS)
    ) {
      this.#failure.signal.throwIfAborted();
      if (await this.#catchUp()) lastEventAtMs = performance.now();
      else {
        const violations = checkLog(this.#log, acknowledged);
        if (violations.some(({ invariant }) => PERMANENT_VIOLATIONS.includes(invariant))) return;
        if (violations.length === 0 && this.#calls.size === 0) return;
      }
    }
    throw new Error(`The log has stopped growing, with ${this.#calls.size} calls unanswered.`);
  }

  async #judge(): Promise<Findings> {
    const { deployment, clients } = this;
    await this.#untilIdle();
    clients.close();
    await this.await("the hosts to stop", Promise.all(deployment.hosts.map((host) => host.end("SIGTERM"))));
    const violations = await this.#checkLog();
    const countOf = (type: string) => this.#log.filter((record) => record.type === type).length;
    const { claims, openedTickets, documents } = clients.acknowledged;
    const figures = {
      "acknowledgements checked": claims.length + openedTickets.length + documents.length,
      "events checked": this.#log.length,
      "jobs succeeded": countOf("JobSucceeded"),
      "jobs taken over from a lost host": countOf("JobOrphaned"),
      "documents indexed": countOf("DocumentIndexed"),
    };
    if (violations.length > 0) return { figures, violations };
    const live = await rowsOf(await this.await("the read models", deployment.projected("current state")));
    const replayed = await rowsOf(await this.await("a replay", deployment.projected("scratch")));
    return {
      figures: { ...figures, "rows compared with a replay": live.length },
      violations: checkReplay(live, replayed),
    };
  }
}
