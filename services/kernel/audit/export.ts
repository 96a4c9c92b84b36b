import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Core } from "../core.ts";
import type { EventLog, Position, StoredRecord } from "../ports/event-log.ts";
import { hashOf, readLog } from "../streams/records.ts";
import { CHECKPOINT_PREFIX, formatLine, type Line, type Placed } from "./archive.ts";
import { describeFault, Inspector, readHistory, wasErased } from "./inspector.ts";

export type Transfer = Readonly<{ events: number; digest: string }>;

/** The last record of each process's checkpoint. */
export async function latestCheckpoints(log: EventLog): Promise<Map<string, StoredRecord>> {
  const latest = new Map<string, StoredRecord>();
  for await (const records of readLog(log, [CHECKPOINT_PREFIX])) {
    for (const record of records) latest.set(record.stream, record);
  }
  return latest;
}

/** The checkpoints that lie between one permanent event and the next. */
class Checkpoints {
  /**
   * Read before the export starts. A running host may truncate a checkpoint whose successor is past the export's end.
   */
  readonly #ahead: StoredRecord[];
  readonly #passed = new Map<string, StoredRecord>();

  constructor(known: Iterable<StoredRecord>) {
    this.#ahead = [...known].sort((a, b) => Number(b.position - a.position));
  }

  pass(record: StoredRecord): void {
    const other = this.#passed.get(record.stream);
    if (!other || other.position < record.position) this.#passed.set(record.stream, record);
  }

  /** Takes the checkpoints before a position, or all remaining ones if there is no position. */
  takeBefore(position?: Position): Placed[] {
    for (let next = this.#ahead.at(-1); next && (position === undefined || next.position < position); ) {
      this.pass(next);
      this.#ahead.pop();
      next = this.#ahead.at(-1);
    }
    const taken = Array.from(this.#passed.values(), (one) => ({ ...one, hash: hashOf(one.stream, one.revision, one) }));
    if (taken.length > 0) this.#passed.clear();
    return taken;
  }
}

/**
 * Writes the log up to some point, as a crash at that point would have left it. Every event is verified on the way,
 * because a backup that cannot be restored is worse than an error.
 */
export async function exportLog(
  host: Pick<Core, "log" | "kinds">,
  write: (text: string) => Promise<unknown>,
): Promise<Transfer> {
  const checkpoints = new Checkpoints((await latestCheckpoints(host.log)).values());
  const inspector = new Inspector(host);
  const { digest } = inspector;
  let held: Line | undefined;
  let reached: Position | undefined;
  // Content may have been erased after the export began. Reading further includes the event that records the erasure.
  for (let metErasure = true; metErasure; ) {
    metErasure = false;
    for await (const records of readHistory(host, [CHECKPOINT_PREFIX], reached)) {
      let text = "";
      for (const record of records) {
        reached = record.position;
        if (record.stream.startsWith(CHECKPOINT_PREFIX)) {
          checkpoints.pass(record);
          continue;
        }
        const { hash, fault, content: stored } = await inspector.inspect(record);
        if (fault) throw new HeddleError("Damaged", `${describeFault(record, fault)} Run heddle audit verify.`);
        // An erasure takes effect at its event, even if a crash delayed the truncation.
        const content = stored && (await wasErased(host, record)) ? null : stored;
        metErasure ||= content === null;
        if (held) text += formatLine(held);
        if (held?.content) {
          await write(text);
          text = "";
        }
        const { stream, revision, id, type, metadata, data } = record;
        const before = checkpoints.takeBefore(reached);
        held = {
          number: digest.events,
          stream,
          revision,
          id,
          type,
          metadata,
          data,
          hash,
          content,
          checkpoints: before,
        };
      }
      await write(text);
    }
  }
  if (held) await write(formatLine({ ...held, end: { digest: `${digest}`, checkpoints: checkpoints.takeBefore() } }));
  return { events: digest.events, digest: `${digest}` };
}
