import type { Leadership } from "../cluster/leadership.ts";
import { persist, type Surroundings } from "../persist.ts";
import type { Cancel } from "../ports/clock.ts";
import type { Position, StoredRecord } from "../ports/event-log.ts";
import { Checkpoint, LOG_START } from "./checkpoint.ts";
import type { Process } from "./process.ts";
import { Reactor } from "./reactor.ts";

const WAITING_MAX = 10_000;
/** Limits how many irrelevant records a process must rescan after a restart. */
const RECORDS_PER_CHECKPOINT = 20_000;
const RECORDS_WORTH_A_LAST_CHECKPOINT = 1_000;
const CHECKPOINT_DELAY_MS = 5_000;

export const followingAfter = (position: Position): Position | "start" => (position === LOG_START ? "start" : position);

/**
 * Tracks one process's progress through the log. The shared subscription feeds it and never waits for it. If too many
 * records queue up, it drops them and reads the log itself until it has caught up. If another host leads the process,
 * this one follows along, and waits for the checkpoint to pass each relevant record.
 */
export class Progress {
  readonly reactor: Reactor;
  readonly checkpoint: Checkpoint;
  readonly leadership: Leadership;
  readonly #surroundings: Surroundings;
  #waiting: StoredRecord[] = [];
  #lastOffered: StoredRecord | undefined;
  /** Every effect up to here has happened. */
  #position: Position | undefined;
  #reached: StoredRecord | undefined;
  #isBehind = false;
  #working: Promise<void> | undefined;
  #unsaved = { records: 0, hasReacted: false };
  #cancelSave: Cancel | undefined;
  #saved = Promise.resolve();
  readonly #isBusy = () => this.leadership.isLeader && (this.#working !== undefined || this.#unsaved.hasReacted);

  constructor(process: Process, leadership: Leadership, surroundings: Surroundings) {
    this.reactor = new Reactor(process, surroundings);
    this.checkpoint = new Checkpoint(surroundings.log, process.name);
    this.leadership = leadership;
    this.#surroundings = surroundings;
  }

  /** Without a position, it keeps trying to load its checkpoint. */
  begin(position: Position | undefined, sharedPosition: Position): void {
    this.#position = position;
    this.#isBehind = position === undefined || position < sharedPosition;
    if (this.#isBehind) this.#startWorking();
  }

  offer(records: readonly StoredRecord[]): void {
    for (const record of records) if (this.reactor.wants(record)) this.#waiting.push(record);
    if (this.#waiting.length > WAITING_MAX) {
      this.#waiting = [];
      this.#isBehind = true;
    }
    this.#lastOffered = records.at(-1) ?? this.#lastOffered;
    this.#unsaved.records += records.length;
    if (this.#isBehind || this.#waiting.length > 0) this.#startWorking();
    else if (!this.#working) this.#advance(this.#lastOffered);
  }

  /** Call it once the signal has aborted. */
  async stopped(): Promise<void> {
    await this.#working;
    if (this.#unsaved.hasReacted || this.#unsaved.records >= RECORDS_WORTH_A_LAST_CHECKPOINT) this.#save();
    await this.#saved;
  }

  #startWorking(): void {
    this.#working ??= this.#work();
  }

  async #work(): Promise<void> {
    await undefined; // Lets `#working` be set before it is cleared.
    while (!this.#surroundings.signal.aborted) {
      if (this.#isBehind) {
        this.#isBehind = false;
        await persist(this.#surroundings, `catch ${this.leadership.name} up with the log`, () => this.#catchUp());
      } else {
        await this.#handle(this.#waiting.splice(0), this.#lastOffered);
        if (!this.#isBehind && this.#waiting.length === 0) break;
      }
    }
    this.#working = undefined;
  }

  async #catchUp(): Promise<void> {
    const { log, signal } = this.#surroundings;
    this.#position ??= await this.checkpoint.load();
    const after = followingAfter(this.#position);
    for await (const { records, caughtUp } of log.follow({ prefixes: this.reactor.prefixes, after, signal })) {
      this.#unsaved.records += records.length;
      const wanted = records.filter((record) => this.reactor.wants(record));
      await this.#handle(wanted, records.at(-1));
      if (caughtUp || signal.aborted) return;
    }
  }

  async #handle(records: readonly StoredRecord[], upTo: StoredRecord | undefined): Promise<void> {
    const { signal } = this.#surroundings;
    const left = () => records.filter(({ position }) => position > (this.#position ?? LOG_START));
    for (let fresh = left(); fresh.length > 0; fresh = left()) {
      if (signal.aborted) return;
      if (!this.leadership.isLeader) await this.#standBy();
      else if (await this.#react(fresh)) break;
    }
    this.#reach(upTo);
  }

  async #react(records: readonly StoredRecord[]): Promise<boolean> {
    this.leadership.holdWhile(this.#isBusy);
    const isDone = await this.reactor.handle(records, this.leadership);
    this.#unsaved.hasReacted ||= isDone;
    return isDone;
  }

  async #standBy(): Promise<void> {
    await this.leadership.awaitLeader(this.#surroundings.signal);
    await persist(this.#surroundings, `read the checkpoint of ${this.leadership.name}`, async () => {
      const saved = await this.checkpoint.load();
      if (saved > (this.#position ?? LOG_START)) this.#position = saved;
    });
  }

  /** Skips irrelevant records, except while the host is stopping, when earlier records may be unfinished. */
  #advance(upTo: StoredRecord | undefined): void {
    if (!this.#surroundings.signal.aborted) this.#reach(upTo);
  }

  #reach(record: StoredRecord | undefined): void {
    if (!record || record.position <= (this.#position ?? LOG_START)) return;
    this.#position = record.position;
    this.#reached = record;
    if (this.#unsaved.records >= RECORDS_PER_CHECKPOINT) this.#save();
    else if (this.#unsaved.hasReacted) {
      this.#cancelSave ??= this.#surroundings.clock.after(CHECKPOINT_DELAY_MS, () => this.#save());
    }
  }

  #save(): void {
    const reached = this.#reached;
    this.#cancelSave?.();
    this.#cancelSave = undefined;
    this.#unsaved = { records: 0, hasReacted: false };
    if (!reached || !this.leadership.isLeader) return;
    this.#saved = this.#saved
      .then(() => this.checkpoint.save(reached, this.leadership))
      .catch((error) => this.#surroundings.warn(`The checkpoint of ${this.leadership.name} could not be saved`, error));
  }
}
