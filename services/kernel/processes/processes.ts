import { setMaxListeners } from "node:events";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { Leadership } from "../cluster/leadership.ts";
import type { Kernel } from "../kernel.ts";
import { persist, type Surroundings } from "../persist.ts";
import { LOG_START } from "./checkpoint.ts";
import type { Process } from "./process.ts";
import { followingAfter, Progress } from "./progress.ts";

/** Runs a host's process managers off one subscription to the log. */
export class Processes {
  /** Resolves once each process has a place in the log to begin at. The host's writes wait for it. */
  readonly registered: Promise<unknown>;
  readonly #stop = new AbortController();
  readonly #surroundings: Surroundings;
  readonly #shouldRun: boolean;
  readonly #all: Progress[] = [];
  readonly #following: Promise<unknown>;

  /**
   * A host that runs nothing still registers, so that what it writes is seen by one that does. `late` gives the
   * processes whose names must first be read from the log.
   */
  constructor(
    host: Kernel,
    processes: readonly Process[],
    shouldRun: boolean,
    late = async (): Promise<readonly Process[]> => [],
  ) {
    const { log, clock, warn } = host;
    const twin = processes.find(({ name }, index) => processes.findIndex((one) => one.name === name) !== index);
    if (twin) throw new HeddleError("InvalidArgument", `Two process managers are called ${twin.name}.`);
    setMaxListeners(0, this.#stop.signal);
    this.#surroundings = { log, clock, warn, signal: this.#stop.signal };
    this.#shouldRun = shouldRun;
    this.registered = Promise.all([this.#register(host, processes), late().then((more) => this.#register(host, more))]);
    // Whoever opens the host hears of a failure to register.
    this.#following = this.registered.then(
      () => (this.names.length > 0 ? this.#follow() : undefined),
      () => {},
    );
  }

  /** Those that this host may come to run. All are there once they are registered. */
  get names(): readonly string[] {
    return this.#shouldRun ? this.#all.map(({ leadership }) => leadership.name) : [];
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.#following;
    await Promise.all(this.#all.map((progress) => progress.stopped()));
  }

  #register(host: Kernel, processes: readonly Process[]): Promise<unknown> {
    const added = processes.map(
      (process) => new Progress(process, new Leadership(host, process.name), this.#surroundings),
    );
    this.#all.push(...added);
    return Promise.all(added.map(({ checkpoint }, index) => processes[index]?.backfill || checkpoint.register()));
  }

  /** The subscription begins at the foremost checkpoint, so that a process far behind delays no other. */
  async #follow(): Promise<void> {
    const { log, signal } = this.#surroundings;
    const positions = await Promise.all(this.#all.map(({ checkpoint }) => checkpoint.load().catch(() => undefined)));
    let position = LOG_START;
    for (const one of positions) if (one !== undefined && one > position) position = one;
    for (const [index, progress] of this.#all.entries()) progress.begin(positions[index], position);
    const prefixes = [...new Set(this.#all.flatMap(({ reactor }) => reactor.prefixes))];
    await persist(this.#surroundings, "follow the log for process managers", async () => {
      for await (const { records } of log.follow({ prefixes, after: followingAfter(position), signal })) {
        for (const progress of this.#all) progress.offer(records);
        position = records.at(-1)?.position ?? position;
      }
    });
  }
}
