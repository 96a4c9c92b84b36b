import type { DomainEvent } from "../../../domain/kernel/decider.ts";
import type { Recorded } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { checkLimit, checkPageRequest, type Page, type PageRequest } from "../../../projections/kernel/page.ts";
import type { EventLog } from "../ports/event-log.ts";
import { decode, streamOf } from "./records.ts";

/** A page of a node's events. `after` is a revision. */
export async function readPage<Event extends DomainEvent>(
  log: EventLog,
  category: string,
  path: string,
  request: PageRequest,
): Promise<Page<Recorded<Event>>> {
  const { after = "-1", limit = 100 } = checkPageRequest(request);
  const from = Number(after) + 1;
  if (!Number.isSafeInteger(from) || from < 0)
    throw new HeddleError("InvalidArgument", `"${after}" is not a revision.`);
  const records = await log.read(streamOf(category, path), from, checkLimit(limit) + 1);
  const items = records.slice(0, limit).map((record) => decode<Event>(record));
  return { items, next: records.length > limit ? `${items.at(-1)?.revision}` : undefined };
}
