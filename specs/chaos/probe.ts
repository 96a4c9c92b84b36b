import { EventEmitter, once } from "node:events";
import type { Clients } from "./clients.ts";
import type { Site } from "./site.ts";

type Hold = Readonly<{ site: Site; atMs: number }>;

let probeCount = 0;

/** A job that stays in its step until it is released, and tells which host has it. */
export class Probe {
  readonly path: string;
  readonly #holds: Hold[] = [];
  readonly #news = new EventEmitter();
  #isReleased = false;

  constructor(clients: Clients, sites: readonly Site[], through: Site) {
    const id = `probe-${++probeCount}`;
    this.path = `default/_Job/${id}`;
    for (const site of sites) {
      site.setMaxListeners(0).on("holds", (path) => {
        if (path !== this.path) return;
        this.#holds.push({ site, atMs: performance.now() });
        this.#news.emit("held");
        if (this.#isReleased) site.ask("release", path);
      });
    }
    clients.send((mesh) => mesh.jobs.enqueueNamed("probe", undefined, { id, priority: 1 }), through);
  }

  /** The latest run of its step, once there is one on a host other than `except`. */
  async held(except?: Site): Promise<Hold> {
    for (; ; await once(this.#news, "held")) {
      const hold = this.#holds.at(-1);
      if (hold && hold.site !== except) return hold;
    }
  }

  release(): void {
    this.#isReleased = true;
    for (const { site } of this.#holds) site.ask("release", this.path);
  }
}
