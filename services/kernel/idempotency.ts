import { HeddleError } from "../../domain/kernel/errors.ts";
import { derivedId } from "./derived-id.ts";
import { APPEND_BYTES_MAX, type EventLog, NO_STREAM, sizeOf } from "./ports/event-log.ts";
import { bareRecord, eventOf } from "./streams/records.ts";

export type KeyedWrite = Readonly<{
  actor: string;
  key: string;
  /** A hash of the whole request. */
  fingerprint: string;
  /** False if the answer contains a secret or a document's content, which must not be stored here. */
  keepsAnswer: boolean;
  /** True if running the write again after a crash has the same effect as running it once. */
  isRepeatable: boolean;
}>;

type Note = Readonly<{ fingerprint: string }> &
  ({ type: "Begun" | "Refused" | "Done" } | { type: "Answered"; answer?: unknown });

/** Only a refusal proves that nothing was written. */
const isRefusal = (error: unknown): boolean => error instanceof HeddleError && error.code !== "UnknownOutcome";

/**
 * Runs a write once per caller and key, across restarts and hosts. Each key has its own stream, outside the digest,
 * with one record from before the write and one from after it.
 */
export class Idempotency {
  readonly #log: EventLog;
  readonly #underWay = new Map<string, Promise<unknown>>();

  constructor(log: EventLog) {
    this.#log = log;
  }

  async once(write: KeyedWrite, run: () => Promise<unknown>): Promise<unknown> {
    const stream = `request-${derivedId(write.actor, write.key)}`;
    while (this.#underWay.has(stream)) await Promise.allSettled([this.#underWay.get(stream)]);
    const outcome = this.#settle(stream, write, run).finally(() => this.#underWay.delete(stream));
    this.#underWay.set(stream, outcome);
    return outcome;
  }

  async #settle(stream: string, write: KeyedWrite, run: () => Promise<unknown>): Promise<unknown> {
    const { fingerprint } = write;
    const note = (type: Note["type"], answer?: unknown) => bareRecord(type, { fingerprint, answer });
    let revision = NO_STREAM;
    while ((await this.#log.append(stream, revision, [note("Begun")])).conflict) {
      const record = await this.#log.readLast(stream);
      if (!record) continue;
      const last = eventOf<Note>(record);
      requireUnspent(last, write);
      if (last.type === "Answered") return last.answer;
      revision = record.revision;
    }
    try {
      const answer = await run();
      const answered = write.keepsAnswer ? note("Answered", answer) : undefined;
      const kept = answered && sizeOf(answered) <= APPEND_BYTES_MAX ? answered : note("Done");
      // The write succeeded, so its caller must get the answer even if this append fails. That would only affect a
      // resend.
      await Promise.allSettled([this.#log.append(stream, revision + 1, [kept])]);
      return answer;
    } catch (error) {
      if (isRefusal(error)) await this.#log.append(stream, revision + 1, [note("Refused")]);
      throw error;
    }
  }
}

function requireUnspent(last: Note, { fingerprint, isRepeatable }: KeyedWrite): void {
  if (last.fingerprint !== fingerprint) {
    throw new HeddleError(
      "KeyReused",
      "This idempotency key was used for another request. Use a new key for each request.",
    );
  }
  if (last.type === "Done") {
    throw new HeddleError("Conflict", "This request has already been carried out, and its answer was not stored.");
  }
  if (last.type === "Begun" && !isRepeatable) {
    throw new HeddleError(
      "UnknownOutcome",
      "This request is running on another host, or its host stopped midway. Check whether it took effect.",
    );
  }
}
