import { LRUCache } from "lru-cache";
import type { DomainEvent } from "../../../domain/kernel/decider.ts";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import { isObject } from "../../../domain/kernel/json.ts";
import type { Kinds } from "../../../domain/kernel/node/kinds.ts";
import { type EventLog, NO_STREAM, type Position, type StoredRecord } from "../ports/event-log.ts";
import { hashOfContent, rangeCommittedBy, readRange } from "../streams/content.ts";
import { decode, EVERY_STREAM, eventOf, hashOf, isPermanent, readLog, readStream } from "../streams/records.ts";
import { Digest } from "./digest.ts";

/** A stream that is evicted from this cache costs one more read when it next appears. */
const LINKS_KEPT = 20_000;

type Link = Readonly<{ revision: number; hash: string | undefined }>;
const NO_LINK: Link = { revision: NO_STREAM, hash: undefined };

export type Finding = Readonly<{
  hash: string;
  fault?: string | undefined;
  /** The content that the event commits, if any. Null if that content has been truncated. */
  content?: readonly StoredRecord[] | null | undefined;
}>;

type History = Readonly<{ log: EventLog; kinds: Kinds }>;

/** Yields every permanent event in order, plus records with the `further` prefixes. */
export async function* readHistory({ log, kinds }: History, further: readonly string[] = [], after?: Position) {
  const isWanted = (record: StoredRecord) =>
    isPermanent(kinds, record) || further.some((prefix) => record.stream.startsWith(prefix));
  for await (const records of readLog(log, EVERY_STREAM, after)) yield records.filter(isWanted);
}

/** Whether a later event has erased what this one commits. */
export async function wasErased({ log, kinds }: History, committing: StoredRecord): Promise<boolean> {
  const [rules, event] = [kinds.ofStream(committing.stream)?.content, eventOf(committing)];
  for await (const later of readStream(log, committing.stream, committing.revision + 1)) {
    if (rules?.erases(eventOf(later), event)) return true;
  }
  return false;
}

export const describeFault = ({ stream, revision }: StoredRecord, fault: string): string =>
  `Event ${revision} of ${stream}: ${fault}.`;

const mayCommitContent = (event: DomainEvent): boolean =>
  "content" in event && isObject(event.content) && "hash" in event.content && "from" in event.content;

/** Only an event's own module can say where its content lies, and whether that has been erased. */
const lacksModule = (stream: string) =>
  new HeddleError(
    "Unavailable",
    `This host lacks the module that stores the content of "${stream.split("-")[0]}" nodes, so it cannot verify or export this log. Use a host that has it.`,
  );

/** Checks permanent events, which it must be given in the log's order. Its memory does not grow with the log. */
export class Inspector {
  readonly digest = new Digest();
  readonly #log: EventLog;
  readonly #kinds: Kinds;
  readonly #links = new LRUCache<string, Link>({ max: LINKS_KEPT });

  constructor({ log, kinds }: History) {
    this.#log = log;
    this.#kinds = kinds;
  }

  async inspect(record: StoredRecord): Promise<Finding> {
    const { stream, revision } = record;
    const hash = hashOf(stream, revision, record);
    const before = this.#links.get(stream) ?? (revision === 0 ? NO_LINK : await this.#linkBefore(record));
    this.#links.set(stream, { revision, hash });
    this.digest.add(hash);

    const { fault, event } = examine(record, before);
    if (event && !this.#kinds.ofStream(stream) && mayCommitContent(event)) throw lacksModule(stream);
    const range = event && rangeCommittedBy(this.#kinds, stream, event);
    if (!range) return { hash, fault };
    const content = (await readRange(this.#log, range.holder, range)) ?? null;
    const isAltered = content && hashOfContent(content) !== range.hash;
    return { hash, content, fault: isAltered ? "the content that it commits has been altered" : undefined };
  }

  async #linkBefore({ stream, revision, position }: StoredRecord): Promise<Link> {
    const [before] = await this.#log.read(stream, revision - 1, 1);
    if (!before || before.position >= position) return NO_LINK;
    return { revision: before.revision, hash: hashOf(stream, before.revision, before) };
  }
}

function examine(record: StoredRecord, before: Link): Readonly<{ fault?: string; event?: DomainEvent }> {
  try {
    const { envelope, event } = decode(record);
    if (record.revision !== before.revision + 1) return { fault: "the event before it is missing or out of place" };
    if (envelope.previous !== before.hash) return { fault: "it does not follow from the event before it" };
    return { event };
  } catch (error) {
    return { fault: `it cannot be read (${messageOf(error)})` };
  }
}
