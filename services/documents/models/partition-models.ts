import { z } from "zod";
import {
  fits,
  type Residency,
  regionSchema,
  residency,
  residencyPath,
} from "../../../domain/documents/models/residency.ts";
import { causeAt, type Origin } from "../../../domain/kernel/envelope.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { DEFAULT_PARTITION, parseSegment } from "../../../domain/kernel/path.ts";
import { SYSTEM } from "../../kernel/identities.ts";
import type { DocumentsHost } from "../host.ts";
import type { RemoteModel } from "../ports/models.ts";
import { followChange } from "./re-embedding.ts";

export type RemoteModelView = Pick<RemoteModel, "name" | "kind" | "region"> &
  Readonly<{
    /** `spare` fits the residency, but an earlier one of its kind serves. */
    use: "serves" | "spare" | "excluded";
  }>;

export type ModelsView = Residency &
  Readonly<{
    partition: string;
    embeddingModel: string;
    remote: readonly RemoteModelView[];
    /** Why the partition's jobs are parked, while a model is down. */
    outage?: string | undefined;
  }>;

const regionsSchema = z.array(regionSchema).max(100);

/** `mesh.models`: which models may see a partition's text. */
export class PartitionModels {
  readonly #host: DocumentsHost;
  readonly #origin: Origin;

  constructor(host: DocumentsHost, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
  }

  /** A partition's residency, and what follows from it for this host's models. */
  async get(name = DEFAULT_PARTITION): Promise<ModelsView> {
    const { access, models } = this.#host;
    const partition = parseSegment(name, "partition");
    await access.require(this.#origin, "Read", residencyPath(partition));
    const allowed = await models.residencyOf(partition);
    const serving = await models.remotesOf(partition);
    const useOf = (one: RemoteModel) =>
      serving.includes(one) ? "serves" : fits(one.region, allowed) ? "spare" : "excluded";
    return {
      partition,
      ...allowed,
      embeddingModel: (await models.of(partition)).embeddingModel,
      remote: models.remotes.map((one) => ({ name: one.name, kind: one.kind, region: one.region, use: useOf(one) })),
      outage: (await models.outages.current(partition))?.reason,
    };
  }

  /**
   * For the partition's Admins. No regions means local models only. Gives the job that embeds the documents anew
   * where that is needed, or null if nothing has changed.
   */
  async setResidency(name: string, regions: readonly string[]): Promise<Readonly<{ job: string | null }>> {
    const partition = parseSegment(name, "partition");
    const wanted = { regions: parseArgument(regionsSchema, regions, "The list of regions") };
    const path = residencyPath(partition);
    await this.#host.access.require(this.#origin, "All", partition);
    const { head, events } = await this.#host.streams.execute(residency, path, wanted, this.#origin);
    if (events.length === 0) return { job: null };
    const origin = { ...SYSTEM, cause: causeAt(path, head.revision), correlation: head.modified?.correlation };
    return { job: await followChange(this.#host, { path, revision: head.revision }, origin) };
  }

  /** Waits for the job that `setResidency` gave, or until nothing is left to do but wait for a model that is down. */
  async awaitEmbedding(job: string): Promise<Readonly<{ outage?: string | undefined }>> {
    const handle = this.#host.meshFor(this.#origin).jobs.at(job);
    await handle.get();
    return { outage: await this.#host.models.outages.haltsBefore(handle, "") };
  }
}
