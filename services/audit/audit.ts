import type { Envelope, Origin } from "../../domain/envelope.ts";
import { HeddleError } from "../../domain/errors.ts";
import { kindOf } from "../../domain/node/kinds.ts";
import { ADMIN_PARTITION, parsePath } from "../../domain/path.ts";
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
  readonly #origin: Origin;

  constructor(host: Host, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
  }

  /** A node's events, oldest first. */
  async history(node: string, { after = "-1", limit = 100 }: PageRequest = {}): Promise<Page<HistoryEntry>> {
    const path = parsePath(node);
    const from = Number(after) + 1;
    if (!Number.isSafeInteger(from) || from < 0)
      throw new HeddleError("InvalidArgument", `"${after}" is not a revision.`);
    const records = await this.#host.log.read(streamOf(kindOf(path).category, path), from, checkLimit(limit) + 1);
    await this.#host.access.require(this.#origin, "Read", path);
    if (records.length === 0 && from === 0)
      throw new HeddleError("NodeNotFound", `There has never been a node at ${path}.`);
    const items = records.slice(0, limit).map(entryOf);
    return { items, next: records.length > limit ? `${items.at(-1)?.revision}` : undefined };
  }

  /** With an earlier digest, it also shows that nothing up to then has been changed, removed or reordered. */
  async verify(earlierDigest?: string): Promise<Verification> {
    await this.#host.access.require(this.#origin, "All", ADMIN_PARTITION);
    return verify(this.#host.log, earlierDigest);
  }
}
