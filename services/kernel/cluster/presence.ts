import type { Core } from "../core.ts";
import { type Cancel, pause } from "../ports/clock.ts";
import { NO_STREAM } from "../ports/event-log.ts";
import { bareRecord, streamOf } from "../streams/records.ts";

export const PRESENCE_CATEGORY = "presence";
export const LOOK_INTERVAL_MS = 1_000;

const HEARTBEAT_INTERVAL_MS = 2_000;
const SILENCE_MAX_MS = 6_000;
const HEARTBEATS_KEPT = 100;

/**
 * Returns which of these hosts are gone. Call it repeatedly, each time with every host whose leases you are watching.
 */
export type FailureDetector = (hosts: ReadonlySet<string>) => Promise<ReadonlySet<string>>;

/**
 * Lets hosts tell whether each other's leases are still valid. A host writes heartbeats to the log only while it has
 * work. Other hosts measure its silence on their own monotonic clocks.
 */
export class Presence {
  readonly #host: Core;
  readonly #reasons = new Set<() => boolean>();
  #cancelHeartbeat: Cancel | undefined;
  #isStopped = false;

  constructor(host: Core) {
    this.#host = host;
  }

  /** Sends one heartbeat, and keeps sending them while `isBusy` is true. */
  heartbeatWhile(isBusy: () => boolean): void {
    if (this.#host.isSoleHost || this.#isStopped) return;
    this.#reasons.add(isBusy);
    this.#cancelHeartbeat ??= this.#host.clock.after(HEARTBEAT_INTERVAL_MS, () => {
      this.#cancelHeartbeat = undefined;
      for (const reason of this.#reasons) {
        if (reason()) this.heartbeatWhile(reason);
        else this.#reasons.delete(reason);
      }
      this.#sendHeartbeat().catch(
        (error) => this.#isStopped || this.#host.warn("This host could not send a heartbeat", error),
      );
    });
  }

  failureDetector(): FailureDetector {
    const { clock, isSoleHost } = this.#host;
    // The lock on the data folder proves that any other host is dead.
    if (isSoleHost) return async (hosts) => hosts;
    let heard = new Map<string, Readonly<{ revision: number; sinceMs: number }>>();
    // Time spent waiting for the log does not count as silence, because the other hosts may not have reached it either.
    let waitedMs = 0;
    return async (hosts) => {
      const askedMs = clock.monotonicMs();
      const nowMs = askedMs - waitedMs;
      const latest = await Promise.all(
        Array.from(hosts, async (host) => {
          const revision = await this.#lastHeartbeat(host);
          const earlier = heard.get(host);
          return [host, earlier?.revision === revision ? earlier : { revision, sinceMs: nowMs }] as const;
        }),
      ).finally(() => {
        waitedMs += clock.monotonicMs() - askedMs;
      });
      heard = new Map(latest);
      return new Set(latest.filter(([, { sinceMs }]) => nowMs - sinceMs >= SILENCE_MAX_MS).map(([host]) => host));
    };
  }

  /** Resolves with false at the host's next heartbeat, or with true once it has been silent for too long. */
  async staysSilent(host: string, signal: AbortSignal): Promise<boolean> {
    const before = await this.#lastHeartbeat(host);
    for (let silentMs = 0; silentMs < SILENCE_MAX_MS; silentMs += LOOK_INTERVAL_MS) {
      await pause(this.#host.clock, LOOK_INTERVAL_MS, signal);
      if (signal.aborted || (await this.#lastHeartbeat(host)) !== before) return false;
    }
    return true;
  }

  stop(): void {
    this.#isStopped = true;
    this.#cancelHeartbeat?.();
  }

  async #lastHeartbeat(host: string): Promise<number> {
    return (await this.#host.log.readLast(streamOf(PRESENCE_CATEGORY, host)))?.revision ?? NO_STREAM;
  }

  async #sendHeartbeat(): Promise<void> {
    const { log, id } = this.#host;
    const stream = streamOf(PRESENCE_CATEGORY, id);
    const last = await this.#lastHeartbeat(id);
    await log.append(stream, last, [bareRecord("HostPresent", {})]);
    if (last > 0 && last % HEARTBEATS_KEPT === 0) await log.truncate(stream, last);
  }
}
