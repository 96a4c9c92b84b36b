import type { EventStoreDBClient, RecordedEvent } from "@eventstore/db-client";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { collect, type Patience } from "./reads.ts";

type Seen = Pick<RecordedEvent, "streamId" | "revision" | "id" | "position">;

const commitOf = (event: Seen | undefined): bigint => event?.position?.commit ?? -1n;

/** The latest event that this process has met. A log that still has it, in its place, has all that came before. */
export class ReplacementDetector {
  readonly #replaced = new AbortController();
  #latest: Seen | undefined;

  readonly replaced: AbortSignal = this.#replaced.signal;

  saw(event: Seen | undefined): void {
    if (commitOf(event) > commitOf(this.#latest)) this.#latest = event;
  }

  async confirm(client: EventStoreDBClient, patience: Patience): Promise<void> {
    const seen = this.#latest;
    if (!seen) return;
    const read = client.readStream(seen.streamId, { fromRevision: seen.revision, maxCount: 1 });
    const [found] = await collect(read, patience);
    const isSame = found?.id === seen.id && commitOf(found) === commitOf(seen);
    const wasTruncated = found && found.revision > seen.revision;
    if (isSame || wasTruncated) return;
    const problem =
      "EventStoreDB no longer has events that it gave this host: it was wiped, or restored from a backup.";
    this.#replaced.abort(new HeddleError("Unavailable", `${problem} Start the host again.`));
    throw this.replaced.reason;
  }
}
