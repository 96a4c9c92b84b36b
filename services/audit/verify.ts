import { createHash } from "node:crypto";
import type { ContentRange } from "../../domain/document/content.ts";
import { type DocumentEvent, document } from "../../domain/document/document.ts";
import { HeddleError, messageOf } from "../../domain/errors.ts";
import { hashOfContent, readRange } from "../documents/content.ts";
import { type EventLog, NO_STREAM, type StoredRecord } from "../ports/event-log.ts";
import { decode, hashOf, PERMANENT_PREFIXES, pathOf, readLog } from "../streams/records.ts";

export type Verification = Readonly<{
  ok: boolean;
  events: number;
  /** Covers these events in order, and no position, so it holds in any copy of the log. Keep it somewhere else. */
  digest: string;
  /** The first few. */
  problems: readonly string[];
}>;

const PROBLEMS_MAX = 100;

function parseDigest(digest: string): Readonly<{ events: number; hash: string }> {
  const [, events, hash] = /^(\d{1,15}):([0-9a-f]{64})$/.exec(digest.trim()) ?? [];
  if (events && hash) return { events: Number(events), hash };
  throw new HeddleError(
    "InvalidArgument",
    "A digest is a count, a colon and 64 hex digits, as audit verify prints it.",
  );
}

type Link = Readonly<{ revision: number; hash: string | undefined }>;

async function contentFault(log: EventLog, path: string, range: ContentRange): Promise<string | undefined> {
  const records = await readRange(log, path, range);
  if (!records) return "the content that it commits is missing";
  return hashOfContent(records) === range.hash ? undefined : "the content that it commits has been altered";
}

function inspect(record: StoredRecord, before: Link): Readonly<{ fault?: string; content?: ContentRange }> {
  try {
    const { envelope, event } = decode<DocumentEvent>(record);
    if (record.revision !== before.revision + 1)
      return { fault: `it comes where event ${before.revision + 1} belongs` };
    if (envelope.previous !== before.hash) return { fault: "it does not follow from the event before it" };
    return record.stream.startsWith(`${document.category}-`) && "content" in event ? { content: event.content } : {};
  } catch (error) {
    return { fault: `it cannot be read (${messageOf(error)})` };
  }
}

/** Checks each stream's chain of hashes and the content that events commit, and that the log extends an earlier one. */
export async function verify(log: EventLog, earlierDigest: string | undefined): Promise<Verification> {
  const earlier = earlierDigest === undefined ? undefined : parseDigest(earlierDigest);
  const links = new Map<string, Link>();
  const digest = createHash("sha256");
  const problems: string[] = [];
  let events = 0;
  let hashAtEarlier = earlier?.events === 0 ? digest.copy().digest("hex") : undefined;

  for await (const records of readLog(log, PERMANENT_PREFIXES)) {
    for (const record of records) {
      const { stream, revision } = record;
      const hash = hashOf(stream, revision, record);
      const seen = inspect(record, links.get(stream) ?? { revision: NO_STREAM, hash: undefined });
      const fault = seen.content ? await contentFault(log, pathOf(stream), seen.content) : seen.fault;
      if (fault && problems.length < PROBLEMS_MAX) problems.push(`Event ${revision} of ${stream}: ${fault}.`);
      links.set(stream, { revision, hash });
      digest.update(hash);
      if (++events === earlier?.events) hashAtEarlier = digest.copy().digest("hex");
    }
  }
  if (earlier && hashAtEarlier !== earlier.hash) {
    problems.unshift(
      events < earlier.events
        ? `The digest covers ${earlier.events} events, but the log has only ${events}.`
        : `The first ${earlier.events} events are not those of which the digest was taken.`,
    );
  }
  return { ok: problems.length === 0, events, digest: `${events}:${digest.digest("hex")}`, problems };
}
