import { fnv } from "../../../domain/kernel/fnv.ts";
import type { Placement } from "../../../domain/kernel/job/job.ts";
import type { Member, Membership } from "../cluster/membership.ts";
import type { Kernel } from "../kernel.ts";
import type { Cancel, Clock } from "../ports/clock.ts";
import { fits } from "./fit.ts";

const STEP_IN_MS = 250;
/** Hosts from this rank on share one delay, so that a job never waits long behind many full hosts. */
const RANK_MAX = 3;
/** The weight of the latest start in the moving average of the log's lag. */
const LAG_WEIGHT = 0.1;
/** Each lag sample is capped, because an outage says nothing about the log's speed afterwards. */
const LAG_MS_MAX = 1_000;

/** Hashes with FNV-1a and then mixes the bits, because FNV's high bits depend little on the last characters. */
function score(host: string, path: string): number {
  let bits = fnv(path, fnv(host));
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

const canRun = ({ jobTypes, instance }: Pick<Member, "jobTypes" | "instance">, { jobType, requires }: Placement) =>
  jobTypes.includes(jobType) && fits(instance, requires);

/**
 * Rendezvous hashing: for each job, every host puts the hosts that can run it in the same order. The first takes it
 * at once, and each of the others steps in a little later than the one before, if the job is still there.
 */
export class Sharing {
  readonly #membership: Membership;
  readonly #self: Pick<Member, "jobTypes" | "instance">;
  readonly #clock: Clock;
  /** The time at which this host sent each start that the log has not yet confirmed, oldest first. */
  readonly #starting = new Map<string, number>();
  #lagMs = 0;

  constructor({ instance, jobTypes, clock }: Kernel, membership: Membership) {
    this.#membership = membership;
    this.#clock = clock;
    this.#self = { instance, jobTypes: [...jobTypes.keys()] };
  }

  /**
   * Returns how long this host leaves the job to others. The delay grows with the log's lag, because their starts then
   * take longer to arrive.
   */
  delayMs(path: string, job: Placement): number {
    return Math.min(this.#hostsAhead(path, job).length, RANK_MAX) * (STEP_IN_MS + 2 * this.#lagMs);
  }

  /**
   * Calls back after the delay. It waits longer while a start that this host sent before then is still unconfirmed,
   * because the other hosts' starts may be just as slow.
   */
  defer(delayMs: number, callback: () => void): Cancel {
    const dueMs = this.#clock.monotonicMs() + delayMs;
    let wasHeld = false;
    const look = () => {
      const [oldestMs = dueMs] = this.#starting.values();
      const isHeld = oldestMs < dueMs - STEP_IN_MS / 2;
      if (!isHeld && !wasHeld) return callback();
      cancel = this.#clock.after(isHeld ? STEP_IN_MS : delayMs, look);
      wasHeld = isHeld;
    };
    let cancel = this.#clock.after(delayMs, look);
    return () => cancel();
  }

  /** Called when this host starts a queued job. Higher-ranked hosts are full or dead, so check their heartbeats. */
  took(path: string, job: Placement): void {
    for (const { id } of this.#hostsAhead(path, job)) this.#membership.suspect(id);
  }

  starting(path: string): void {
    this.#starting.set(path, this.#clock.monotonicMs());
  }

  /** Updates the lag once the log shows which host started the job, or this host's start has failed. */
  settled(path: string): void {
    const sinceMs = this.#starting.get(path);
    if (sinceMs === undefined) return;
    this.#starting.delete(path);
    const tookMs = this.#clock.monotonicMs() - sinceMs;
    this.#lagMs += (Math.min(tookMs, LAG_MS_MAX) - this.#lagMs) * LAG_WEIGHT;
  }

  #otherCapableHosts(job: Placement): readonly Member[] {
    return this.#membership.members.filter((member) => member.id !== this.#membership.id && canRun(member, job));
  }

  #hostsAhead(path: string, job: Placement): readonly Member[] {
    const own = canRun(this.#self, job) ? score(this.#membership.id, path) : -1;
    return this.#otherCapableHosts(job).filter(({ id }) => score(id, path) > own);
  }
}
