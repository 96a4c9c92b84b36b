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

/** It only catches a hang, and is well beyond a lease and the worst skew of clocks. */
const PATIENCE_MS = 400_000;
const LOOK_INTERVAL_MS = 500;

const CHECKED_PREFIXES = ["job-", "node-", "document-"];
const PAST_MENDING = [ONCE, FENCED, CLEAR];

export type Findings = Readonly<{ figures: Record<string, number | string>; violations: readonly Violation[] }>;

/** Hosts, their clients, and what is found wrong with them. */
export class Trial {
  readonly deployment: Deployment;
  clients!: Clients;
  readonly #log: StoredRecord[] = [];
  readonly #calls = new Set<Promise<unknown>>();
  readonly #mishap = new AbortController();

  private constructor(deployment: Deployment) {
    this.deployment = deployment;
    setMaxListeners(0, this.#mishap.signal);
    for (const site of deployment.sites) site.on("crashed", (detail) => this.#mishap.abort(new Error(detail)));
  }

  /** Starts the hosts, plays the scene, lets the work come to rest, and has it all checked. */
  static async run(seed: number, deployment: Deployment, play: (trial: Trial) => Promise<Findings>): Promise<Findings> {
    const trial = new Trial(deployment);
    try {
      await trial.await("the hosts to start", Promise.all(deployment.sites.map((site) => site.start())));
      trial.clients = await Clients.connect(new World(-seed), deployment);
      const played = await play(trial);
      const judged = await trial.#judge();
      return {
        figures: { ...played.figures, ...judged.figures },
        violations: [...played.violations, ...judged.violations],
      };
    } catch (error) {
      // With the hosts gone, no client is told anything while the log is read.
      await Promise.all(deployment.sites.map((site) => site.end("SIGKILL")));
      const violations = [{ invariant: ALIVE, detail: `${error}` }];
      return { figures: {}, violations: [...violations, ...(trial.clients ? await trial.#checkLog() : [])] };
    } finally {
      trial.clients?.close();
      await deployment.close();
    }
  }

  /** Work of the clients that goes on beside the scene, and must end. */
  begin(call: Promise<unknown>): void {
    this.#calls.add(call);
    call.then(
      () => this.#calls.delete(call),
      (error) => this.#mishap.abort(error),
    );
  }

  /** Gives up when a host crashes, or patience runs out. */
  async await<Result>(what: string, work: Promise<Result>): Promise<Result> {
    const { signal } = this.#mishap;
    signal.throwIfAborted();
    const timer = setTimeout(() => this.#mishap.abort(new Error(`Waited in vain for ${what}.`)), PATIENCE_MS);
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

  /** Reads what the log has gained, and tells whether there was anything. */
  async #catchUp(): Promise<boolean> {
    const known = this.#log.length;
    const log = await this.deployment.openLog();
    for await (const records of readLog(log, CHECKED_PREFIXES, this.#log.at(-1)?.position)) this.#log.push(...records);
    await log.close();
    return this.#log.length > known;
  }

  async #checkLog(): Promise<Violation[]> {
    await this.#catchUp();
    const violations = checkLog(this.#log, this.clients.told);
    if (violations.length > 0) {
      const lines = this.#log.map(({ stream, type, data, metadata }) => `${stream} ${type} ${data} ${metadata}\n`);
      await writeFile(join(this.deployment.folder, "events.log"), lines.join(""));
    }
    return violations;
  }

  /** Until nothing is left to happen, or nothing has happened for too long. What time cannot mend ends it at once. */
  async #comeToRest(): Promise<void> {
    const { told } = this.clients;
    for (let newsAtMs = performance.now(); performance.now() - newsAtMs < PATIENCE_MS; await sleep(LOOK_INTERVAL_MS)) {
      this.#mishap.signal.throwIfAborted();
      if (await this.#catchUp()) newsAtMs = performance.now();
      else {
        const violations = checkLog(this.#log, told);
        if (violations.some(({ invariant }) => PAST_MENDING.includes(invariant))) return;
        if (violations.length === 0 && this.#calls.size === 0) return;
      }
    }
    throw new Error(`Nothing happens any more, with ${this.#calls.size} calls unanswered.`);
  }

  async #judge(): Promise<Findings> {
    const { deployment, clients } = this;
    await this.#comeToRest();
    clients.close();
    await this.await("the hosts to stop", Promise.all(deployment.sites.map((site) => site.end("SIGTERM"))));
    const violations = await this.#checkLog();
    const countOf = (type: string) => this.#log.filter((record) => record.type === type).length;
    const { claims, openedTickets, documents } = clients.told;
    const figures = {
      "acknowledgements checked": claims.length + openedTickets.length + documents.length,
      "events checked": this.#log.length,
      "jobs succeeded": countOf("JobSucceeded"),
      "jobs taken over from a lost host": countOf("JobOrphaned"),
      "documents indexed": countOf("DocumentIndexed"),
    };
    if (violations.length > 0) return { figures, violations };
    const live = await rowsOf(await this.await("the read models", deployment.projected("as they stand")));
    const replayed = await rowsOf(await this.await("a replay", deployment.projected("nothing")));
    return {
      figures: { ...figures, "rows compared with a replay": live.length },
      violations: checkReplay(live, replayed),
    };
  }
}
