import { Subject } from "rxjs";
import type { Decider, DomainEvent, Fold } from "../../../domain/kernel/decider.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Clock } from "../ports/clock.ts";
import type { EventLog, Position, StoredRecord } from "../ports/event-log.ts";
import type { Warn } from "../ports/warn.ts";
import { type Draft, draft, type Outcome, type Request, type Target } from "./draft.ts";
import { EMPTY, type Head } from "./head.ts";
import { Heads } from "./heads.ts";
import { streamOf } from "./records.ts";

const REQUESTS_PER_APPEND_MAX = 1_000;
const CONFLICTS_MAX = 200;

type Lane = Readonly<{ waiting: unknown[]; drained: Promise<void> }>;

/**
 * Runs commands: read, decide, append. Commands for one stream are queued and batched into appends, so they conflict
 * only with other processes. Commands sent in the same tick always share an append.
 */
export class Streams {
  readonly #log: EventLog;
  readonly #clock: Clock;
  readonly #heads: Heads;
  readonly #lanes = new Map<string, Lane>();
  readonly #appended = new Subject<void>();
  #lastSeen: Position | undefined;
  #hold: Promise<unknown> | undefined;

  /** Emits after each append by this process. */
  readonly appended$ = this.#appended.asObservable();

  constructor(log: EventLog, clock: Clock, warn: Warn) {
    this.#log = log;
    this.#clock = clock;
    this.#heads = new Heads(log, warn, (position) => this.saw(position));
  }

  /** The latest position that this process has written or read. Queries wait for it, so that they are never older. */
  get lastSeen(): Position | undefined {
    return this.#lastSeen;
  }

  saw(position: Position): void {
    if (this.#lastSeen === undefined || position > this.#lastSeen) this.#lastSeen = position;
  }

  /** The stream as the log has it now. */
  read<State, Event extends DomainEvent>(fold: Fold<State, Event>, path: string): Promise<Head<State>> {
    return this.#heads.current(fold, streamOf(fold.category, path));
  }

  /** The head just after this record, if it is cached. It usually is when this process has just written the record. */
  cachedAt<State>({ stream, revision }: StoredRecord): Head<State> | undefined {
    const head = this.#heads.cached<State>(stream);
    return head?.revision === revision ? head : undefined;
  }

  /**
   * Resolves once the command's events are durable, and rejects with its refusal. `likelyNew` saves the read by
   * deciding on an empty stream first; a wrong guess costs a conflict.
   */
  execute<State, Command, Event extends DomainEvent>(
    decider: Decider<State, Command, Event>,
    path: string,
    command: Command,
    origin: Origin,
    expectation?: "likelyNew",
  ): Promise<Outcome<State, Event>> {
    return new Promise((resolve, reject) => {
      const stream = streamOf(decider.category, path);
      const request = { command, origin, resolve, reject };
      const lane = this.#lanes.get(stream);
      if (lane) return void lane.waiting.push(request);
      const waiting = [request];
      const drained = this.#drain({ decider, path, stream }, waiting, expectation && EMPTY);
      this.#lanes.set(stream, { waiting, drained });
    });
  }

  /** No write begins before the promise has settled. */
  holdWritesUntil(ready: Promise<unknown>): void {
    this.#hold = Promise.allSettled([ready]);
  }

  /** Resolves once no write is under way. */
  async settled(): Promise<void> {
    while (this.#lanes.size > 0) await Promise.all(Array.from(this.#lanes.values(), ({ drained }) => drained));
    await this.#heads.settled();
  }

  async #drain<State, Command, Event extends DomainEvent>(
    target: Target<State, Command, Event>,
    waiting: Request<State, Command, Event>[],
    guess: Head<State> | undefined,
  ): Promise<void> {
    await this.#hold; // Also lets the rest of this tick's commands join.
    while (waiting.length > 0) {
      const requests = waiting.splice(0, REQUESTS_PER_APPEND_MAX);
      try {
        const { answers } = await this.#commit(target, requests, this.#heads.cached<State>(target.stream) ?? guess);
        for (const answer of answers) answer();
        if (answers.length < requests.length) waiting.unshift(...requests.slice(answers.length));
      } catch (error) {
        for (const { reject } of requests) reject(error);
      }
    }
    this.#lanes.delete(target.stream);
  }

  async #commit<State, Command, Event extends DomainEvent>(
    target: Target<State, Command, Event>,
    requests: readonly Request<State, Command, Event>[],
    assumed: Head<State> | undefined,
  ): Promise<Draft<State>> {
    const { decider, stream } = target;
    let head = assumed ?? (await this.#heads.current(decider, stream));
    for (let conflicts = 0; conflicts < CONFLICTS_MAX; conflicts++) {
      const drafted = draft(target, head, requests, this.#clock.now());
      const writes = drafted.records.length > 0;
      if (writes) {
        const result = await this.#log.append(stream, head.revision, drafted.records);
        if (!result.conflict) {
          this.#heads.written(decider, stream, head, drafted.head);
          this.saw(result.position);
          this.#appended.next();
          return drafted;
        }
      } else if (!assumed || conflicts > 0) return drafted;
      // Without an append, the assumed state is unverified, so a refusal could be based on a stale cache.
      const current = await this.#heads.current(decider, stream);
      if (!writes && current.revision === head.revision) return drafted;
      head = current;
    }
    throw new HeddleError(
      "Conflict",
      `The write to ${target.path} conflicted with other hosts ${CONFLICTS_MAX} times in a row. Try again.`,
    );
  }
}
