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
  /** Resolves once every process has a starting position in the log. The host's writes wait for this. */
  readonly registered: Promise<unknown>;
  readonly #stop = new AbortController();
  readonly #surroundings: Surroundings;
  readonly #shouldRun: boolean;
  readonly #all: Progress[] = [];
  readonly #following: Promise<unknown>;

  /**
   * A host that runs no processes still registers them, so that a host that does run them sees its writes. `late`
   * returns the processes whose names must first be read from the log.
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
    // A failure to register is reported through `registered`, to whoever opens the host.
    this.#following = this.registered.then(
      () => (this.names.length > 0 ? this.#follow() : undefined),
      () => {},
    );
  }

  /** The processes that this host may lead. The list is complete once `registered` has resolved. */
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

  /** The subscription starts at the latest checkpoint, so that a process that is far behind delays no others. */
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
