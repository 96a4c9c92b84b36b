import type { Host } from "../host.ts";
import type { Cancel } from "../ports/clock.ts";
import { NO_STREAM } from "../ports/event-log.ts";
import { bareRecord, streamOf } from "../streams/records.ts";

/** How hosts tell whether one another's leases still hold. A lease is never renewed job by job. */
export interface Presence {
  /** Called whenever this host takes up work under a lease. */
  show(): void;
  /** Those of these hosts that are gone. Asked again and again, with all hosts that hold a lease. */
  lost(hosts: ReadonlySet<string>): Promise<ReadonlySet<string>>;
  stop(): void;
}

/** The lock on the data folder proves that any other host is dead. */
const solePresence: Presence = { show() {}, lost: async (hosts) => hosts, stop() {} };

const BEAT_INTERVAL_MS = 2_000;
const SILENCE_MAX_MS = 6_000;
const BEATS_KEPT = 100;

/** A host beats in the log while it has work. Others time its silence on their own monotonic clocks. */
class SharedPresence implements Presence {
  readonly #host: Host;
  readonly #isBusy: () => boolean;
  #heard = new Map<string, Readonly<{ revision: number; sinceMs: number }>>();
  #cancelBeat: Cancel | undefined;
  #isStopped = false;

  constructor(host: Host, isBusy: () => boolean) {
    this.#host = host;
    this.#isBusy = isBusy;
  }

  show(): void {
    if (this.#isStopped) return;
    this.#cancelBeat ??= this.#host.clock.after(BEAT_INTERVAL_MS, () => {
      this.#cancelBeat = undefined;
      if (this.#isBusy()) this.show();
      this.#beat().catch((error) => this.#host.warn("This host could not show its presence", error));
    });
  }

  async lost(hosts: ReadonlySet<string>): Promise<ReadonlySet<string>> {
    const { log, clock } = this.#host;
    // Silence is measured between two answers from the log, so a pause of our own never counts against another.
    const askedMs = clock.monotonicMs();
    const heard = await Promise.all(
      Array.from(hosts, async (host) => {
        const revision = (await log.readLast(streamOf("presence", host)))?.revision ?? NO_STREAM;
        const earlier = this.#heard.get(host);
        return [host, earlier?.revision === revision ? earlier : { revision, sinceMs: clock.monotonicMs() }] as const;
      }),
    );
    this.#heard = new Map(heard);
    return new Set(heard.filter(([, { sinceMs }]) => askedMs - sinceMs >= SILENCE_MAX_MS).map(([host]) => host));
  }

  stop(): void {
    this.#isStopped = true;
    this.#cancelBeat?.();
  }

  async #beat(): Promise<void> {
    const { log, id } = this.#host;
    const stream = streamOf("presence", id);
    const last = (await log.readLast(stream))?.revision ?? NO_STREAM;
    await log.append(stream, last, [bareRecord("HostPresent", {})]);
    if (last > 0 && last % BEATS_KEPT === 0) await log.truncate(stream, last);
  }
}

export const presenceOf = (host: Host, isBusy: () => boolean): Presence =>
  host.isSoleHost ? solePresence : new SharedPresence(host, isBusy);
