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
  /** Every identity, and whoever has none. */
  everyone(): Promise<readonly string[]>;
}>;

export class WithheldError extends AccessDeniedError {
  constructor(actor: string, path: string) {
    super(actor, "Read", path);
    this.message = withheldMessage(path);
  }
}

/** Says who is shown the content of a job, a question or an approval: its launcher, and whoever can read all that it read. */
export class ReadRecords {
  readonly #streams: Streams;
  readonly #kinds: Kinds;
  readonly #verdicts: Verdicts;

  constructor(streams: Streams, kinds: Kinds, verdicts: Verdicts) {
    this.#kinds = kinds;
    this.#streams = streams;
    this.#verdicts = verdicts;
  }

  /** The last word on a read that the rules allow. A job that is admitted has then read the node. */
  async admits(origin: Origin, path: string): Promise<boolean> {
    const guardian = guardianOf(path);
    const isAdmitted = guardian === undefined || (await this.showsAt(origin, guardian));
    if (isAdmitted) origin.reads?.add([path]);
    return isAdmitted;
  }

  /** A record only grows, so it is safe to ask after reading the content. */
  async showsAt(origin: Origin, guardian: string): Promise<boolean> {
    const { state, created } = (await this.#streams.read(this.#kinds.of(guardian), guardian)) as Head<Guardian>;
    return state === null || this.shows(origin, guardian, state, created);
  }

  /** A job that is shown the content has then read all that went into it. */
  async shows(origin: Origin, path: string, guardian: Guardian, created: Creation | undefined): Promise<boolean> {
    const reads = readsOf(path, guardian);
    const isOwn = origin.actor === created?.actor || origin.actor === guardian.requester;
    if (!isOwn && !(await this.mayReadAll(origin, reads))) return false;
    if (await this.holdsErased(path, guardian, created?.at)) return false;
    origin.reads?.add(reads);
    return true;
  }

  /** Whether it may quote a document that has been erased since. Then it is shown to nobody. */
  async holdsErased(path: string, guardian: Guardian, createdAt = ""): Promise<boolean> {
    // A question or an approval that has no record could never be settled.
    const reads = guardian.jobType === undefined ? (guardian.reads ?? []) : readsOf(path, guardian);
    return this.#verdicts.quotesErased(guardian, reads, createdAt);
  }

  /** Whether all who can now read a node can also read all that is in a record. */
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
