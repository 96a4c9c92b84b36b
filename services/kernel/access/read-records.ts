import { isAsked, type Span, spanOf } from "../../../domain/kernel/access/asked.ts";
import { AccessDeniedError } from "../../../domain/kernel/access/permissions.ts";
import {
  type Guardian,
  guardianOf,
  isRead,
  isSubtree,
  type Reads,
  readsOf,
  rootOf,
  withheldMessage,
} from "../../../domain/kernel/access/reads.ts";
import type { Envelope, Origin } from "../../../domain/kernel/envelope.ts";
import type { Kinds } from "../../../domain/kernel/node/kinds.ts";
import type { Head } from "../streams/head.ts";
import type { Streams } from "../streams/streams.ts";

type Creation = Pick<Envelope, "actor" | "at">;

type Verdicts = Readonly<{
  mayRead(origin: Origin, path: string): Promise<boolean>;
  holesOf(origin: Origin): Promise<readonly string[]>;
  mayReadSpans(origin: Origin, spans: readonly Span[]): Promise<boolean>;
  quotesErased(guardian: Guardian, reads: Reads, begunAt: string): Promise<boolean>;
  /** Every identity, including the anonymous one. */
  everyone(): Promise<readonly string[]>;
}>;

export class WithheldError extends AccessDeniedError {
  constructor(actor: string, path: string) {
    super(actor, "Read", path);
    this.message = withheldMessage(path);
  }
}

/**
 * Decides who sees the content of a job, a question or an approval: its launcher, and anyone who can read everything in
 * its read record.
 */
export class ReadRecords {
  readonly #streams: Streams;
  readonly #kinds: Kinds;
  readonly #verdicts: Verdicts;

  constructor(streams: Streams, kinds: Kinds, verdicts: Verdicts) {
    this.#kinds = kinds;
    this.#streams = streams;
    this.#verdicts = verdicts;
  }

  /**
   * The final check on a read that the rules allow. If it passes, the node is added to the caller's own read record.
   */
  async admits(origin: Origin, path: string): Promise<boolean> {
    const guardian = guardianOf(path);
    const isAdmitted = guardian === undefined || (await this.showsAt(origin, guardian));
    if (isAdmitted) origin.reads?.add([path]);
    return isAdmitted;
  }

  /** A read record only grows, so it is safe to check it after reading the content. */
  async showsAt(origin: Origin, guardian: string): Promise<boolean> {
    const { state, created } = (await this.#streams.read(this.#kinds.of(guardian), guardian)) as Head<Guardian>;
    return state === null || this.shows(origin, guardian, state, created);
  }

  /** If the content is shown to a job, that job inherits the whole read record. */
  async shows(origin: Origin, path: string, guardian: Guardian, created: Creation | undefined): Promise<boolean> {
    const reads = readsOf(path, guardian);
    const isOwn = origin.actor === created?.actor || origin.actor === guardian.requester;
    if (!isOwn && !(await this.mayReadAll(origin, reads))) return false;
    if (await this.holdsErased(path, guardian, created?.at)) return false;
    origin.reads?.add(reads);
    return true;
  }

  /** Whether the node may quote a document that has since been erased. If so, its content is withheld from everyone. */
  async holdsErased(path: string, guardian: Guardian, createdAt = ""): Promise<boolean> {
    // A question or an approval without a read record counts as having read nothing. Otherwise nobody could settle it.
    const reads = guardian.jobType === undefined ? (guardian.reads ?? []) : readsOf(path, guardian);
    return this.#verdicts.quotesErased(guardian, reads, createdAt);
  }

  /** Whether everyone who can currently read a node can also read everything in a read record. */
  async mayPublish(path: string, reads: Reads): Promise<boolean> {
    const { mayRead, everyone } = this.#verdicts;
    for (const actor of await everyone()) {
      if ((await mayRead({ actor }, path)) && !(await this.mayReadAll({ actor }, reads))) return false;
    }
    return true;
  }

  async mayReadAll(origin: Origin, reads: Reads): Promise<boolean> {
    const { mayRead, holesOf, mayReadSpans } = this.#verdicts;
    const asked = reads.filter(isAsked).map(spanOf);
    if (asked.length > 0 && !(await mayReadSpans(origin, asked))) return false;
    for (const entry of reads.filter(isRead)) {
      if (!(await mayRead(origin, rootOf(entry)))) return false;
      const touches = (hole: string) => hole.startsWith(entry) || (isSubtree(hole) && entry.startsWith(hole));
      if (isSubtree(entry) && (await holesOf(origin)).some(touches)) return false;
    }
    return true;
  }
}
