import type { Kernel } from "../kernel.ts";
import { type Clock, pause } from "../ports/clock.ts";
import type { Roster } from "./membership.ts";
import { LOOK_INTERVAL_MS, type Presence } from "./presence.ts";

/** A process manager or a schedule. Of the hosts that have it, the oldest runs it, so a newcomer takes nothing over. */
export class Duty {
  readonly name: string;
  readonly #roster: Roster | undefined;
  readonly #presence: Presence;
  readonly #clock: Clock;

  /** A host without a roster has its log to itself. */
  constructor({ roster, presence, clock }: Kernel, name: string) {
    this.name = name;
    this.#roster = roster;
    this.#presence = presence;
    this.#clock = clock;
  }

  get isMine(): boolean {
    return !this.#roster || this.#runner === this.#roster.id;
  }

  /** Asks the log, since a host that was frozen has yet to hear that it was replaced. */
  async isStillMine(): Promise<boolean> {
    await this.#roster?.refresh();
    return this.isMine;
  }

  /** Keeps the others from taking over while this holds. */
  holdWhile(isBusy: () => boolean): void {
    if (this.#roster) this.#presence.showWhile(isBusy);
  }

  /** Gives the runner a moment for work that is due. Called until that is done, it has a silent runner replaced. */
  async awaitRunner(signal: AbortSignal): Promise<void> {
    if (!this.#roster || signal.aborted) return;
    if (this.#runner) this.#roster.doubt(this.#runner);
    const over = new AbortController();
    const end = () => over.abort();
    const changes = this.#roster.changes$.subscribe(end);
    signal.addEventListener("abort", end);
    await pause(this.#clock, LOOK_INTERVAL_MS, over.signal);
    signal.removeEventListener("abort", end);
    changes.unsubscribe();
  }

  get #runner(): string | undefined {
    return this.#roster?.members.find(({ duties }) => duties.includes(this.name))?.id;
  }
}
