import { fnv } from "../../../domain/kernel/fnv.ts";
import type { Placement } from "../../../domain/kernel/job/job.ts";
import type { Member, Membership } from "../cluster/membership.ts";
import type { Kernel } from "../kernel.ts";
import type { Cancel, Clock } from "../ports/clock.ts";
import { fits } from "./fit.ts";

const STEP_IN_MS = 250;
/** Those further down step in together, so that a job never waits long for many hosts that are full. */
const RANK_MAX = 3;
/** How much the latest start counts in the running mean. */
const LAG_WEIGHT = 0.1;
/** An outage says nothing of how fast the log is afterwards. */
const LAG_MS_MAX = 1_000;

/** FNV-1a, then mixed, since its high bits depend little on the last characters. */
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
  /** Since when each start of this host's has been on its way through the log, oldest first. */
  readonly #starting = new Map<string, number>();
  #lagMs = 0;

  constructor({ instance, jobTypes, clock }: Kernel, membership: Membership) {
    this.#membership = membership;
    this.#clock = clock;
    this.#self = { instance, jobTypes: [...jobTypes.keys()] };
  }

  /** How long this host leaves the job to others. On a slow log it takes longer to learn that they have taken it. */
  delayMs(path: string, job: Placement): number {
    return Math.min(this.#ahead(path, job).length, RANK_MAX) * (STEP_IN_MS + 2 * this.#lagMs);
  }

  /** Calls back after that delay, and once no start of this host's from the time is pending: theirs may be as slow. */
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

  /** This host took a job from the admission queue. Those who should have taken it first are full, or gone. */
  took(path: string, job: Placement): void {
    for (const { id } of this.#ahead(path, job)) this.#membership.suspect(id);
  }

  starting(path: string): void {
    this.#starting.set(path, this.#clock.monotonicMs());
  }

  /** The log has told who started the job, or this host has failed to. */
  settled(path: string): void {
    const sinceMs = this.#starting.get(path);
    if (sinceMs === undefined) return;
    this.#starting.delete(path);
    const tookMs = this.#clock.monotonicMs() - sinceMs;
    this.#lagMs += (Math.min(tookMs, LAG_MS_MAX) - this.#lagMs) * LAG_WEIGHT;
  }

  #others(job: Placement): readonly Member[] {
    return this.#membership.members.filter((member) => member.id !== this.#membership.id && canRun(member, job));
  }

  #ahead(path: string, job: Placement): readonly Member[] {
    const own = canRun(this.#self, job) ? score(this.#membership.id, path) : -1;
    return this.#others(job).filter(({ id }) => score(id, path) > own);
  }
}
