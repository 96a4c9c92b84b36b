import type { EventStoreDBClient, RecordedEvent } from "@eventstore/db-client";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { collect, type ReadLimits } from "./reads.ts";

type Seen = Pick<RecordedEvent, "streamId" | "revision" | "id" | "position">;

const commitOf = (event: Seen | undefined): bigint => event?.position?.commit ?? -1n;

/**
 * Detects that the server's data has been replaced. It remembers the latest event that this process has seen: a log
 * that still has that event at the same position also has all earlier ones.
 */
export class ReplacementDetector {
  readonly #replaced = new AbortController();
  #latest: Seen | undefined;

  readonly replaced: AbortSignal = this.#replaced.signal;

  saw(event: Seen | undefined): void {
    if (commitOf(event) > commitOf(this.#latest)) this.#latest = event;
  }

  async confirm(client: EventStoreDBClient, readLimits: ReadLimits): Promise<void> {
    const seen = this.#latest;
    if (!seen) return;
    const read = client.readStream(seen.streamId, { fromRevision: seen.revision, maxCount: 1 });
    const [found] = await collect(read, readLimits);
    const isSame = found?.id === seen.id && commitOf(found) === commitOf(seen);
    const wasTruncated = found && found.revision > seen.revision;
    if (isSame || wasTruncated) return;
    const problem =
      "EventStoreDB no longer has events that this host has already seen: it was wiped, or restored from a backup.";
    this.#replaced.abort(new HeddleError("Unavailable", `${problem} Start the host again.`));
    throw this.replaced.reason;
  }
}
