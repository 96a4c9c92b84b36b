import type { Reads } from "../../../domain/kernel/access/reads.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Json } from "../../../domain/kernel/json.ts";
import { type EventLog, NO_STREAM } from "../ports/event-log.ts";
import { CHECKPOINT_CATEGORY } from "../processes/checkpoint.ts";
import { bareRecord, streamOf } from "../streams/records.ts";

/** `by` names the step that saved it. `reads` are the nodes whose content may have gone into it. */
export type Saved = Readonly<{ by: string; state: Json; reads: Reads }>;

const RECORDS_PER_TRUNCATION = 16;

/**
 * The state of one process for one key. It lies beside the checkpoints, so that an export carries it and no caller can
 * read it. Each version of it is also the result of a step, and so is in the history of a job.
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

  /** `after` is the `by` of the state that this one was made from. Saving it again does nothing. */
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
