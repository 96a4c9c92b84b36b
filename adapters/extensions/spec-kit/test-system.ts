import { setTimeout as sleep } from "node:timers/promises";
import { ADMIN_PARTITION, defineJob } from "../../kernel/public.ts";
import { type MeshOptions, type OpenMesh, openMesh } from "../../sdk/index.ts";
import { forgetEarlierHosts, ManualClock } from "../../sdk/test-hooks.ts";
import { containersBeside, removeScratch, SCRATCH_STORE, type Scratch } from "./scratch-store.ts";

/** A job that needs a slot, and that is woken by the same log subscription as every job that parked before it. */
const probe = defineJob("heddle.probe").run((job) => job.sleep("round trip", 0));

const CLOSING_TICK_MS = 100;

/** A Heddle for tests, whose clock moves only when you call `clock.advance`. Get one from `openTestSystem`. */
export class TestSystem {
  readonly clock: ManualClock;
  #options: MeshOptions & Scratch;
  #mesh: OpenMesh;

  private constructor(mesh: OpenMesh, clock: ManualClock, options: MeshOptions & Scratch) {
    this.#mesh = mesh;
    this.clock = clock;
    this.#options = options;
  }

  static async open(given: MeshOptions & Scratch, nowMs?: number): Promise<TestSystem> {
    const clock = new ManualClock(nowMs);
    const stores = {
      ...given.stores,
      [SCRATCH_STORE]: { kind: "folder", path: containersBeside(given.data) },
    } as const;
    const options = { ...given, clock, stores, jobs: [probe, ...(given.jobs ?? [])] };
    const mesh = await openMesh(options);
    await forgetEarlierHosts(mesh);
    return new TestSystem(mesh, clock, options);
  }

  /** The current mesh. Each restart replaces it. */
  get mesh(): OpenMesh {
    return this.#mesh;
  }

  get options(): MeshOptions & Scratch {
    return this.#options;
  }

  /** Resolves once the dispatcher has seen all that was written so far, and has a slot free. */
  async settle(): Promise<void> {
    await (await this.#mesh.jobs.enqueue(probe, undefined, { partition: ADMIN_PARTITION, priority: -1 })).result();
  }

  /** Stops the host, and starts another on the same log. */
  async restart(instance: MeshOptions["instance"] = {}): Promise<void> {
    await this.#stop();
    this.#options = { ...this.#options, instance: { ...this.#options.instance, ...instance } };
    this.#mesh = await openMesh(this.#options);
  }

  /** Stops the host and deletes its data. */
  async close(): Promise<void> {
    await this.#stop();
    await removeScratch(this.#options);
  }

  /** Advances the clock while closing, because the grace period for running jobs would otherwise never end. */
  async #stop(): Promise<void> {
    const closed = this.#mesh.close().then(() => true);
    while (!(await Promise.race([closed, sleep(CLOSING_TICK_MS, false)]))) await this.clock.advance(CLOSING_TICK_MS);
  }
}
