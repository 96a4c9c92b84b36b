import { setImmediate as nextTurn } from "node:timers/promises";
import type { Batch, FollowOptions, StoredRecord } from "../../../services/kernel/ports/event-log.ts";
import { Backlog, checkPosition, checkPrefixes } from "../event-log-rules.ts";
import type { Reader, Scan } from "./reader.ts";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Serves one call of `follow`. It receives records as they are committed, and reads from the table those that did not
 * fit its backlog.
 */
export class Follower {
  readonly #prefixes: readonly string[];
  readonly #signal: AbortSignal;
  readonly #reader: Reader;
  readonly #scan: Scan;
  readonly #backlog = new Backlog();
  /** Every match up to this position has been delivered, or is in the backlog. */
  #cursor: number;
  /** The last position known to be in the log. */
  #end: number;
  #mustLookAgain = false;
  #isStopped = false;
  #wake: (() => void) | undefined;
  // Keeps the process alive while waiting for records, because no socket or thread does.
  readonly #keepAlive: NodeJS.Timeout;

  constructor(reader: Reader, { prefixes, after, signal }: FollowOptions) {
    checkPrefixes(prefixes);
    this.#end = reader.end();
    if (typeof after === "bigint") checkPosition(after, BigInt(this.#end));
    this.#cursor = after === "start" ? 0 : after === "end" ? this.#end : Number(after);
    this.#prefixes = prefixes;
    this.#reader = reader;
    this.#scan = reader.scanner(prefixes);
    this.#signal = signal;
    this.#keepAlive = setInterval(() => {}, LONGEST_TIMER_MS);
    signal.addEventListener("abort", this.stop);
    if (signal.aborted) this.stop();
  }

  offer(record: StoredRecord, position: number): void {
    if (position === this.#cursor + 1 && !this.#backlog.isFull) {
      this.#cursor = position;
      if (this.#prefixes.some((prefix) => record.stream.startsWith(prefix))) this.#backlog.add(record);
    }
    if (position > this.#end) this.#end = position;
    if (!this.#wake || (this.#backlog.isEmpty && this.#cursor >= this.#end)) return;
    // Deferred, so that the caller of the append resumes first.
    setImmediate(this.#wake);
    this.#wake = undefined;
  }

  /** Call this when records may have been committed without a call of `offer`. */
  lookAgain(): void {
    this.#mustLookAgain = true;
    this.#startWorking();
  }

  readonly stop = (): void => {
    this.#isStopped = true;
    clearInterval(this.#keepAlive);
    this.#signal.removeEventListener("abort", this.stop);
    this.#startWorking();
  };

  async *batches(): AsyncGenerator<Batch> {
    const endAtStart = this.#end;
    let caughtUp = false;
    while (!this.#isStopped) {
      if (this.#mustLookAgain) this.#end = this.#reader.end();
      this.#mustLookAgain = false;
      if (this.#backlog.isEmpty && this.#cursor < this.#end) {
        this.#cursor = this.#scan(this.#cursor, this.#end, this.#backlog);
      }
      if (!this.#backlog.isEmpty || (!caughtUp && this.#cursor >= endAtStart)) {
        caughtUp = this.#cursor >= endAtStart;
        yield { records: this.#backlog.take(), caughtUp };
      } else if (this.#cursor >= this.#end) {
        await new Promise<void>((wake) => (this.#wake = wake));
      }
      if (this.#cursor < this.#end) await nextTurn();
    }
  }

  #startWorking(): void {
    this.#wake?.();
    this.#wake = undefined;
  }
}
