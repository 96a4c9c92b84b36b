import type { Reads } from "../../../domain/kernel/access/reads.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Json } from "../../../domain/kernel/json.ts";
import { type EventLog, NO_STREAM } from "../ports/event-log.ts";
import { CHECKPOINT_CATEGORY } from "../processes/checkpoint.ts";
import { bareRecord, streamOf } from "../streams/records.ts";

/** `by` identifies the step that saved the state. `reads` lists the nodes that may have contributed to it. */
export type Saved = Readonly<{ by: string; state: Json; reads: Reads }>;

const RECORDS_PER_TRUNCATION = 16;

/**
 * The state of one process for one key. It is stored with the checkpoints, so exports include it and no caller can read
 * it. Each version is also a step's result, and so appears in a job's history.
 */
export class ProcessState {
  readonly #log: EventLog;
  readonly #stream: string;

  constructor(log: EventLog, lane: string) {
    this.#log = log;
    this.#stream = streamOf(CHECKPOINT_CATEGORY, `process-state/${lane}`);
  }

  async load(): Promise<Readonly<{ saved: Saved | undefined; revision: number }>> {
    const last = await this.#log.readLast(this.#stream);
    return { saved: last && JSON.parse(last.data), revision: last?.revision ?? NO_STREAM };
  }

  /** Saves a state, unless it is already saved. `after` is the `by` of the state that it was computed from. */
  async save(next: Saved, after: string | undefined): Promise<void> {
    for (;;) {
      const { saved, revision } = await this.load();
      if (saved?.by === next.by) return;
      if (saved?.by !== after) {
        throw new HeddleError("Conflict", "Later events have changed the process's state since this job reacted.");
      }
      const { conflict } = await this.#log.append(this.#stream, revision, [bareRecord("ProcessStateSaved", next)]);
      if (conflict) continue;
      if (revision > 0 && revision % RECORDS_PER_TRUNCATION === 0) await this.#log.truncate(this.#stream, revision + 1);
      return;
    }
  }
}
