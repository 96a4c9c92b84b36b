import { LRUCache } from "lru-cache";
import type { ContentRange } from "../../../domain/documents/document/content.ts";
import { document } from "../../../domain/documents/document/document.ts";
import type { DocumentEvent } from "../../../domain/documents/document/state.ts";
import { headsPath, learner } from "../../../domain/documents/learning/learner.ts";
import { messageOf } from "../../../domain/kernel/errors.ts";
import { hashOfContent, readRange } from "../../documents/reading/content.ts";
import { type EventLog, NO_STREAM, type StoredRecord } from "../ports/event-log.ts";
import { decode, hashOf, pathOf, readStream } from "../streams/records.ts";
import { Digest } from "./digest.ts";

/** A stream that has dropped out of these costs one more read when it next appears. */
const LINKS_KEPT = 20_000;

type Link = Readonly<{ revision: number; hash: string | undefined }>;
const NO_LINK: Link = { revision: NO_STREAM, hash: undefined };

export type Finding = Readonly<{
  hash: string;
  fault?: string | undefined;
  /** What the event commits, if anything. Null if that has been truncated. */
  content?: readonly StoredRecord[] | null | undefined;
}>;

/** `holder` is the document, or the version of learned heads, in whose content stream the range lies. */
export type Committed = ContentRange & Readonly<{ holder: string }>;

export function rangeCommittedBy(stream: string, event: object): Committed | undefined {
  if (!("content" in event)) return undefined;
  const range = event.content as ContentRange;
  if (stream.startsWith(`${document.category}-`)) return { ...range, holder: pathOf(stream) };
  const isHeads = stream.startsWith(`${learner.category}-`) && "number" in event;
  return isHeads ? { ...range, holder: headsPath(pathOf(stream), Number(event.number)) } : undefined;
}

/** Whether a later event has erased what this one commits. */
export async function wasErased(log: EventLog, committing: StoredRecord): Promise<boolean> {
  const isDeleted = ({ data }: StoredRecord) => JSON.parse(data).numbers.includes(JSON.parse(committing.data).number);
  for await (const record of readStream(log, committing.stream, committing.revision)) {
    if (record.type === "DocumentErased" || (record.type === "HeadsDeleted" && isDeleted(record))) return true;
  }
  return false;
}

export const describeFault = ({ stream, revision }: StoredRecord, fault: string): string =>
  `Event ${revision} of ${stream}: ${fault}.`;

/** Checks permanent events, which it must be given in the log's order. Its memory does not grow with the log. */
export class Inspector {
  readonly digest = new Digest();
  readonly #log: EventLog;
  readonly #links = new LRUCache<string, Link>({ max: LINKS_KEPT });

  constructor(log: EventLog) {
    this.#log = log;
  }

  async inspect(record: StoredRecord): Promise<Finding> {
    const { stream, revision } = record;
    const hash = hashOf(stream, revision, record);
    const before = this.#links.get(stream) ?? (revision === 0 ? NO_LINK : await this.#linkBefore(record));
    this.#links.set(stream, { revision, hash });
    this.digest.add(hash);

    const { fault, range } = examine(record, before);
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

function examine(record: StoredRecord, before: Link): Readonly<{ fault?: string; range?: Committed | undefined }> {
  try {
    const { envelope, event } = decode<DocumentEvent>(record);
    if (record.revision !== before.revision + 1) return { fault: "the event before it is missing or out of place" };
    if (envelope.previous !== before.hash) return { fault: "it does not follow from the event before it" };
    return { range: rangeCommittedBy(record.stream, event) };
  } catch (error) {
    return { fault: `it cannot be read (${messageOf(error)})` };
  }
}
