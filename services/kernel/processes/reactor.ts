import pLimit from "p-limit";
import { causeAt } from "../../../domain/kernel/envelope.ts";
import type { Reaction } from "../../../domain/kernel/process-manager.ts";
import type { Leadership } from "../cluster/leadership.ts";
import { SYSTEM } from "../identities.ts";
import { persist, type Surroundings } from "../persist.ts";
import type { StoredRecord } from "../ports/event-log.ts";
import { decode, pathOf } from "../streams/records.ts";
import { isFinalRefusal, type Process } from "./process.ts";
import { Transitions } from "./transitions.ts";

const NODES_AT_ONCE = 256;

type Concern = Readonly<{ prefix: string; reaction: Reaction<unknown> }>;

const concerns = ({ prefix, reaction }: Concern, { stream, type, data }: StoredRecord): boolean =>
  (reaction.eventTypes?.includes(type) ?? true) &&
  stream.startsWith(prefix) &&
  (reaction.owns?.(pathOf(stream)) ?? true) &&
  (reaction.mentions === undefined || data.includes(reaction.mentions));

/** Runs the commands that one process produces from records. */
export class Reactor {
  readonly prefixes: readonly string[];
  readonly #process: Process;
  readonly #surroundings: Surroundings;
  readonly #concerns: readonly Concern[];
  readonly #limit = pLimit(NODES_AT_ONCE);
  #transitions: Transitions | undefined;

  constructor(process: Process, surroundings: Surroundings) {
    this.#process = process;
    this.#surroundings = surroundings;
    this.#concerns = process.reactions.map((reaction) => ({ prefix: `${reaction.fold.category}-`, reaction }));
    this.prefixes = [...new Set(this.#concerns.map(({ prefix }) => prefix))];
  }

  wants(record: StoredRecord): boolean {
    for (const concern of this.#concerns) if (concerns(concern, record)) return true;
    return false;
  }

  /** Returns true if every command ran, and false if the host stopped or lost leadership first. */
  async handle(records: readonly StoredRecord[], leadership: Leadership): Promise<boolean> {
    const byStream = new Map<string, StoredRecord[]>();
    for (const record of records) {
      const stream = this.#process.isSequential ? "" : record.stream;
      if (!byStream.get(stream)?.push(record)) byStream.set(stream, [record]);
    }
    const handled = await this.#limit.map(byStream.values(), async (ofStream) => {
      for (const record of ofStream) {
        const what = `run ${this.#process.name} on event ${record.revision} of ${record.stream}`;
        let isDone = false;
        await persist(this.#surroundings, what, async () => {
          if (!leadership.isLeader) return;
          await this.#react(record);
          isDone = true;
        });
        if (!isDone) return false;
      }
      return true;
    });
    return handled.every(Boolean);
  }

  async #react(record: StoredRecord): Promise<void> {
    const reactions = this.#concerns.filter((concern) => concerns(concern, record)).map(({ reaction }) => reaction);
    const stateful = reactions.find(({ needsState }) => needsState);
    const occurrence = stateful ? await this.#transitionAt(stateful, record) : decode(record);
    const { path, revision, envelope } = occurrence;
    const origin = { ...SYSTEM, cause: causeAt(path, revision), correlation: envelope.correlation };
    for (const reaction of reactions) {
      for (const command of reaction.react(occurrence)) {
        await this.#process.perform(command, origin).catch((error) => {
          if (!isFinalRefusal(error)) throw error;
          this.#surroundings.warn(`${this.#process.name} skipped a refused command for ${origin.cause}`, error);
        });
      }
    }
  }

  #transitionAt({ fold }: Reaction<unknown>, record: StoredRecord) {
    this.#transitions ??= new Transitions(this.#surroundings.log);
    return this.#transitions.at(fold, record);
  }
}
