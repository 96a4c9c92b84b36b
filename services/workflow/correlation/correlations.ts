import pLimit from "p-limit";
import { z } from "zod";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { hasCode } from "../../../domain/kernel/errors.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { DEFAULT_PARTITION, parseSegment } from "../../../domain/kernel/path.ts";
import {
  type ArtifactEvent,
  correlationPath,
  type Link,
  nextForgotten,
} from "../../../domain/workflow/correlation/correlation.ts";
import { correlation as correlationKind } from "../../../domain/workflow/correlation/decider.ts";
import { seenId, seenPath } from "../../../domain/workflow/correlation/seen.ts";
import { derivedId } from "../../kernel/derived-id.ts";
import { asJson } from "../../kernel/jobs/failures.ts";
import type { Kernel } from "../../kernel/kernel.ts";

const name = z.string().min(1).max(2_000);
const eventSchema = z.strictObject({ id: name.max(200), type: name, data: z.unknown().optional() });

/** Each partition has its own map, so no tenant can claim another's events. */
export const linkPath = (partition: string, artifact: string): string =>
  correlationPath(parseSegment(partition, "partition"), derivedId(parseArgument(name, artifact, "An artifact's name")));

type Where = Readonly<{ /** Default: `default`. */ partition?: string | undefined }>;

export type LinkView = Link & Readonly<{ path: string }>;

/** `mesh.correlations`: which job owns which outside artifact, such as a pull request or a ticket. */
export class Correlations {
  readonly #host: Kernel;
  readonly #origin: Origin;
  /** Publishers that note the same id undo one another's work. */
  readonly #inTurn = pLimit(1);

  constructor(host: Kernel, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
  }

  async get(artifact: string, { partition = DEFAULT_PARTITION }: Where = {}): Promise<LinkView | null> {
    const path = linkPath(partition, artifact);
    const { state } = await this.#host.streams.read(correlationKind, path);
    await this.#host.access.require(this.#origin, "Read", path);
    return state && { path, artifact, owner: state.owner && { ...state.owner }, hasPending: state.hasPending };
  }

  /** Resolves once the event is durable. Its owner gets it once, however often it is sent. */
  async publish(artifact: string, given: ArtifactEvent, { partition = DEFAULT_PARTITION }: Where = {}): Promise<void> {
    const path = linkPath(partition, artifact);
    const { id, type, data } = parseArgument(eventSchema, given, "An event");
    const event = { id, type, data: asJson(data, "An event's data") };
    await this.#host.access.require(this.#origin, "Create", path);
    if (!(await this.#record(path, artifact, event)))
      await this.#inTurn(() => this.#recordBeyondState(path, artifact, event));
  }

  /** Gives false if the event would push another id out of the state than the one that has been noted. */
  async #record(path: string, artifact: string, event: ArtifactEvent, noted?: string): Promise<boolean> {
    const command = { type: "Record", artifact, event, reads: this.#origin.reads?.entries, noted } as const;
    try {
      await this.#host.streams.execute(correlationKind, path, command, this.#origin);
      return true;
    } catch (error) {
      if (hasCode(error, "Conflict")) return false;
      throw error;
    }
  }

  /** An id gets its node before it leaves the state, so every id that was ever recorded is in one of the two. */
  async #recordBeyondState(path: string, artifact: string, event: ArtifactEvent): Promise<void> {
    const { streams } = this.#host;
    for (;;) {
      const id = nextForgotten((await streams.read(correlationKind, path)).state);
      if ((await streams.read(seenId, seenPath(path, derivedId(event.id)))).state) return;
      if (id !== undefined)
        await streams.execute(seenId, seenPath(path, derivedId(id)), { id }, this.#origin, "likelyNew");
      if (await this.#record(path, artifact, event, id)) return;
    }
  }
}
