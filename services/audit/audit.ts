import type { Envelope } from "../../domain/envelope.ts";
import { HeddleError } from "../../domain/errors.ts";
import { kindOf } from "../../domain/node/kinds.ts";
import { parsePath } from "../../domain/path.ts";
import { checkLimit, type Page, type PageRequest } from "../../projections/page.ts";
import type { Host } from "../host.ts";
import type { StoredRecord } from "../ports/event-log.ts";
import { decode, streamOf } from "../streams/records.ts";
import { type Verification, verify } from "./verify.ts";

export type HistoryEntry = Envelope & Readonly<{ revision: number; type: string; data: object }>;

function entryOf(record: StoredRecord): HistoryEntry {
  const { revision, envelope, event } = decode(record);
  const { type, ...data } = event;
  return { revision, type, ...envelope, data };
}

/** `mesh.audit`. */
export class Audit {
  readonly #host: Host;

  constructor(host: Host) {
    this.#host = host;
  }

  /** A node's events, oldest first. */
  async history(node: string, { after = "-1", limit = 100 }: PageRequest = {}): Promise<Page<HistoryEntry>> {
    const path = parsePath(node);
    const from = Number(after) + 1;
    if (!Number.isSafeInteger(from) || from < 0)
      throw new HeddleError("InvalidArgument", `"${after}" is not a revision.`);
    const records = await this.#host.log.read(streamOf(kindOf(path).category, path), from, checkLimit(limit) + 1);
    if (records.length === 0 && from === 0)
      throw new HeddleError("NodeNotFound", `There has never been a node at ${path}.`);
    const items = records.slice(0, limit).map(entryOf);
    return { items, next: records.length > limit ? `${items.at(-1)?.revision}` : undefined };
  }

  /** With an earlier digest, it also shows that nothing up to then has been changed, removed or reordered. */
  verify(earlierDigest?: string): Promise<Verification> {
    return verify(this.#host.log, earlierDigest);
  }
}
