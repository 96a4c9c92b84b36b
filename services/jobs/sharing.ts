import type { Placement } from "../../domain/job/job.ts";
import type { Member, Roster } from "../cluster/roster.ts";
import type { Host } from "../host.ts";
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
  let bits = 0x811c9dc5;
  for (const text of [host, path]) {
    for (let at = 0; at < text.length; at++) bits = Math.imul(bits ^ text.charCodeAt(at), 0x01000193);
  }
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
  readonly #roster: Roster;
  readonly #self: Pick<Member, "jobTypes" | "instance">;
  #lagMs = 0;

  constructor({ instance, jobTypes }: Host, roster: Roster) {
    this.#roster = roster;
    this.#self = { instance, jobTypes: [...jobTypes.keys()] };
  }

  /** How long this host leaves the job to others. On a slow log it takes longer to learn that they have taken it. */
  delayMs(path: string, job: Placement): number {
    return Math.min(this.#ahead(path, job).length, RANK_MAX) * (STEP_IN_MS + 2 * this.#lagMs);
  }

  /** This host took a job from the line. Those who should have taken it first are full, or gone. */
  started(path: string, job: Placement): void {
    for (const { id } of this.#ahead(path, job)) this.#roster.doubt(id);
  }

  /** How long a start by this host took, from its decision until it came back through the log. */
  sawOwnStart(tookMs: number): void {
    this.#lagMs += (Math.min(tookMs, LAG_MS_MAX) - this.#lagMs) * LAG_WEIGHT;
  }

  anotherCanRun(job: Placement): boolean {
    return this.#others(job).length > 0;
  }

  #others(job: Placement): readonly Member[] {
    return this.#roster.members.filter((member) => member.id !== this.#roster.id && canRun(member, job));
  }

  #ahead(path: string, job: Placement): readonly Member[] {
    const own = canRun(this.#self, job) ? score(this.#roster.id, path) : -1;
    return this.#others(job).filter(({ id }) => score(id, path) > own);
  }
}
