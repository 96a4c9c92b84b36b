import { EventEmitter, once } from "node:events";
import type { Clients } from "./clients.ts";
import type { HostProcess } from "./host-process.ts";

type Hold = Readonly<{ host: HostProcess; atMs: number }>;

let probeCount = 0;

/** A job that stays in its step until it is released, and reports which host is running it. */
export class Probe {
  readonly path: string;
  readonly #holds: Hold[] = [];
  readonly #news = new EventEmitter();
  #isReleased = false;

  constructor(clients: Clients, hosts: readonly HostProcess[], through: HostProcess) {
    const id = `probe-${++probeCount}`;
    this.path = `default/_Job/${id}`;
    for (const host of hosts) {
      host.setMaxListeners(0).on("holds", (path) => {
        if (path !== this.path) return;
        this.#holds.push({ host, atMs: performance.now() });
        this.#news.emit("held");
        if (this.#isReleased) host.ask("release", path);
      });
    }
    clients.send((mesh) => mesh.jobs.enqueueNamed("probe", undefined, { id, priority: 1 }), through);
  }

  /** Waits until the step's latest run is on a host other than `except`, and returns that run. */
  async held(except?: HostProcess): Promise<Hold> {
    for (; ; await once(this.#news, "held")) {
      const hold = this.#holds.at(-1);
      if (hold && hold.host !== except) return hold;
    }
  }

  release(): void {
    this.#isReleased = true;
    for (const { host } of this.#holds) host.ask("release", this.path);
  }
}
