import type { ContentRange } from "../../../domain/kernel/node/content.ts";
import type { EventLog, NewRecord } from "../ports/event-log.ts";
import { contentStreamOf } from "../streams/content.ts";
import { bareRecord } from "../streams/records.ts";
import type { Appender } from "./appender.ts";
import type { CheckedLine } from "./read-archive.ts";

/**
 * Restores content at the revisions that its events refer to. Revisions have no gaps, so a blank record replaces each
 * one that was erased or never committed.
 */
export class ContentRestorer {
  readonly #log: EventLog;
  readonly #appender: Appender;
  readonly #ends = new Map<string, number>();
  readonly #erasedBelow = new Map<string, number>();
  /** Content that was committed after a later range, and so must be written before its own line is reached. */
  readonly #early = new Map<string, NewRecord>();

  constructor(log: EventLog, appender: Appender) {
    this.#log = log;
    this.#appender = appender;
  }

  /** Call this for every line before anything is written. */
  plan({ line, range }: CheckedLine): void {
    if (!range) return;
    const stream = contentStreamOf(range.holder);
    const end = this.#ends.get(stream) ?? 0;
    this.#ends.set(stream, Math.max(end, endOf(range)));
    if (!line.content) this.#erasedBelow.set(stream, Math.max(this.#erasedBelow.get(stream) ?? 0, endOf(range)));
    else if (range.from < end) {
      for (const [index, record] of line.content.entries()) this.#early.set(`${stream}@${range.from + index}`, record);
    }
  }

  async restore({ line, range }: CheckedLine): Promise<void> {
    if (!range || !line.content) return;
    const { content } = line;
    await this.#fill(contentStreamOf(range.holder), endOf(range), (revision) => content[revision - range.from]);
  }

  /** Erased revisions must read as gone, and never be used again. A stream always keeps its last record. */
  async erase(): Promise<void> {
    for (const [stream, below] of this.#erasedBelow) {
      await this.#fill(stream, below + 1, () => undefined);
      await this.#appender.flush();
      await this.#log.truncate(stream, below, "shred");
    }
  }

  async #fill(stream: string, end: number, recordAt: (revision: number) => NewRecord | undefined): Promise<void> {
    for (let revision = await this.#appender.nextRevision(stream); revision < end; revision++) {
      const record = recordAt(revision) ?? this.#early.get(`${stream}@${revision}`) ?? bareRecord("ContentOmitted", {});
      await this.#appender.add(stream, revision, record);
    }
  }
}

const endOf = ({ from, count }: ContentRange): number => from + count;
