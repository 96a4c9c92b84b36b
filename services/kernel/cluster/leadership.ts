import type { Kernel } from "../kernel.ts";
import { type Clock, pause } from "../ports/clock.ts";
import type { Membership } from "./membership.ts";
import { LOOK_INTERVAL_MS, type Presence } from "./presence.ts";

/**
 * Decides which host runs a process manager or a schedule. The oldest host that has it leads, so a new host takes
 * nothing over.
 */
export class Leadership {
  readonly name: string;
  readonly #membership: Membership | undefined;
  readonly #presence: Presence;
  readonly #clock: Clock;

  /** A host without a membership list is the only one on its log, and always leads. */
  constructor({ membership, presence, clock }: Kernel, name: string) {
    this.name = name;
    this.#membership = membership;
    this.#presence = presence;
    this.#clock = clock;
  }

  get isLeader(): boolean {
    return !this.#membership || this.#leader === this.#membership.id;
  }

  /** Rereads the membership list, because a host that was frozen may not know yet that it was replaced. */
  async isStillLeader(): Promise<boolean> {
    await this.#membership?.refresh();
    return this.isLeader;
  }

  /** Sends heartbeats while `isBusy` is true, so that no other host takes over. */
  holdWhile(isBusy: () => boolean): void {
    if (this.#membership) this.#presence.heartbeatWhile(isBusy);
  }

  /**
   * Waits briefly for the leader to do work that is due. If called repeatedly, it evicts a leader that stays silent.
   */
  async awaitLeader(signal: AbortSignal): Promise<void> {
    if (!this.#membership || signal.aborted) return;
    if (this.#leader) this.#membership.suspect(this.#leader);
    const over = new AbortController();
    const end = () => over.abort();
    const changes = this.#membership.changes$.subscribe(end);
    signal.addEventListener("abort", end);
    await pause(this.#clock, LOOK_INTERVAL_MS, over.signal);
    signal.removeEventListener("abort", end);
    changes.unsubscribe();
  }

  get #leader(): string | undefined {
    return this.#membership?.members.find(({ duties }) => duties.includes(this.name))?.id;
  }
}
