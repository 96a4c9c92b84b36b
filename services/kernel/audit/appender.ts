import { HeddleError } from "../../../domain/kernel/errors.ts";
import { APPEND_BYTES_MAX, type EventLog, type NewRecord, NO_STREAM, sizeOf } from "../ports/event-log.ts";

type Append = { readonly stream: string; readonly expected: number; readonly records: NewRecord[]; bytes: number };

/** Writes records to many streams in exactly the order given, with as few commits as the log allows. */
export class Appender {
  readonly #log: EventLog;
  readonly #waiting: Append[] = [];

  constructor(log: EventLog) {
    this.#log = log;
  }

  async add(stream: string, revision: number, record: NewRecord): Promise<void> {
    const bytes = sizeOf(record);
    const last = this.#waiting.at(-1);
    const follows = last?.stream === stream && last.expected + last.records.length + 1 === revision;
    if (follows && last.bytes + bytes <= APPEND_BYTES_MAX) {
      last.records.push(record);
      last.bytes += bytes;
      return;
    }
    if (this.#waiting.length >= (this.#log.appendsInOneCommit ?? 1)) await this.flush();
    this.#waiting.push({ stream, expected: revision - 1, records: [record], bytes });
  }

  async addAtEnd(stream: string, record: NewRecord): Promise<void> {
    await this.add(stream, await this.nextRevision(stream), record);
  }

  async nextRevision(stream: string): Promise<number> {
    await this.flush();
    return ((await this.#log.readLast(stream))?.revision ?? NO_STREAM) + 1;
  }

  async flush(): Promise<void> {
    await Promise.all(
      this.#waiting.splice(0).map(async ({ stream, expected, records }) => {
        if (!(await this.#log.append(stream, expected, records)).conflict) return;
        throw new HeddleError("Conflict", `Something else wrote to ${stream}. Stop it, and import into a new log.`);
      }),
    );
  }
}
