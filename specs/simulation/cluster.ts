import { messageOf } from "../../domain/kernel/errors.ts";
import type { Host } from "../../services/kernel/host.ts";
import type { EventLog } from "../../services/kernel/ports/event-log.ts";
import { bareHost } from "../support/bare-host.ts";
import { Connection } from "./connection.ts";
import { type Faults, STORM_MS } from "./faults.ts";
import { defineJobs, Gate } from "./jobs.ts";
import { Machine } from "./machine.ts";
import type { World } from "./world.ts";

const DOWN_MS_MAX = 15_000;
/** Much longer than the silence after which other hosts take over a host's jobs. */
const FREEZE_MS_MAX = 20_000;

export type Member = Readonly<{ host: Host; machine: Machine; jobs: ReturnType<typeof defineJobs> }>;

/** Real hosts on one log, which crash, stop, freeze and come back. A cluster of one is an embedded host. */
export class Cluster {
  /** The latest process of each host. Like any client's address list, it may include dead ones. */
  readonly members: Member[] = [];
  readonly #log: EventLog;
  readonly #world: World;
  readonly #faults: Faults;
  readonly #size: number;

  constructor(log: EventLog, world: World, faults: Faults) {
    this.#log = log;
    this.#world = world;
    this.#faults = faults;
    this.#size = world.between(1, 4);
    for (let place = 0; place < this.#size; place++) this.#keepUp(place);
  }

  /** The first host always restarts. The others may stay down. */
  async #keepUp(place: number): Promise<void> {
    for (let life = 1; life === 1 || place === 0 || this.#world.chance(0.8); life++) {
      this.members[place] = this.#start(`${"ABCD"[place]}${life}`);
      if (await this.#survives(this.members[place])) return;
      this.members[place].machine.kill();
      await this.#world.pause(this.#world.spanMs(DOWN_MS_MAX));
    }
  }

  async #survives({ host, machine }: Member): Promise<boolean> {
    const world = this.#world;
    // As with `openMesh`, a host that cannot register its processes does not open.
    let hasFailed = false;
    const registering = host.processes.registered.catch(() => (hasFailed = true));
    while (world.nowMs < STORM_MS) {
      await world.pause(world.between(0, 2_000));
      if (this.#faults.strikes("clock jump", machine.name)) machine.jump();
      if (this.#faults.strikes("freeze", machine.name)) machine.freeze(world.between(0, FREEZE_MS_MAX));
      if (hasFailed || this.#faults.strikes("crash", machine.name)) return false;
      if (this.#faults.strikes("stop", machine.name)) {
        await machine.pause(0);
        await host.close();
        return false;
      }
    }
    await registering;
    return !hasFailed;
  }

  #start(name: string): Member {
    const world = this.#world;
    const machine = new Machine(world, name);
    const jobs = defineJobs(world, this.#faults, machine);
    const ports = {
      log: new Connection(this.#log, world, this.#faults, machine),
      clock: machine,
      warn: (what: string, error: unknown) => world.note("warning", `${name} ${what}: ${messageOf(error)}`),
      hostId: name,
      isSoleHost: this.#size === 1,
    };
    const capacity = { slots: world.pick([1, 2, 4, 128]) };
    const host = bareHost(ports, { types: [Gate], jobs: Object.values(jobs), capacity });
    world.note("start", name);
    return { host, machine, jobs };
  }
}
