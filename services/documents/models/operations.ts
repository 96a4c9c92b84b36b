import { defer, type Observable } from "rxjs";
import { z } from "zod";
import {
  fits,
  type Residency,
  regionSchema,
  residency,
  residencyPath,
} from "../../../domain/documents/models/residency.ts";
import { causeAt } from "../../../domain/kernel/envelope.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { DEFAULT_PARTITION, parseSegment } from "../../../domain/kernel/path.ts";
import { SYSTEM } from "../../kernel/identities.ts";
import { awaited, type Caller, call } from "../../kernel/modules/operation.ts";
import { partition, path, text, texts } from "../../kernel/modules/shapes.ts";
import type { ModelsHost } from "../host.ts";
import { stallsBefore } from "../ingestion/stalls.ts";
import type { RemoteModel } from "../ports/models.ts";
import { followChange } from "./re-embedding.ts";

/** A remote model that the host is configured with, and whether a partition uses it. */
export type RemoteModelView = Pick<RemoteModel, "name" | "kind" | "region"> &
  Readonly<{
    /**
     * `serves` is in use. `spare` fits the residency, but an earlier model of its kind is used. `excluded` does not fit
     * the residency.
     */
    use: "serves" | "spare" | "excluded";
  }>;

/** A partition's allowed regions, and the models that follow from them. */
export type ModelsView = Residency &
  Readonly<{
    partition: string;
    embeddingModel: string;
    remote: readonly RemoteModelView[];
    /** Why the partition's jobs are parked, while a model is down. */
    outage?: string | undefined;
  }>;

const regionsSchema = z.array(regionSchema).max(100);

export function describeModels({ partition, regions, embeddingModel, remote, outage }: ModelsView): string {
  return [
    `The residency of ${partition}: ${regions.join(", ") || "local models only"}`,
    `Vectors: ${embeddingModel}`,
    ...remote.map(({ name, kind, region = "no region", use }) => `  ${name}  ${kind}  ${region}  ${use}`),
    ...(outage ? [outage] : []),
  ].join("\n");
}

/** `mesh.models` controls which models may see a partition's text. */
export const models = {
  /** Reads a partition's residency, and which of this host's models the partition uses as a result. */
  get: call("GET /models", {
    summary: "Show a partition's allowed regions, and the remote models that it uses",
    args: { partition },
    output: z.object({
      partition: text,
      regions: texts,
      embeddingModel: text,
      remote: z.array(z.object({ name: text, kind: text, region: text.optional(), use: text })),
      outage: text.optional(),
    }),
    access: ({ partition = DEFAULT_PARTITION }) => ["Read", residencyPath(parseSegment(partition, "partition"))],
    method:
      ({ host: { models: router } }: Caller<ModelsHost>) =>
      async (partition: string = DEFAULT_PARTITION): Promise<ModelsView> => {
        const allowed = await router.residencyOf(partition);
        const serving = await router.remotesOf(partition);
        const useOf = (one: RemoteModel) =>
          serving.includes(one) ? "serves" : fits(one.region, allowed) ? "spare" : "excluded";
        return {
          partition,
          ...allowed,
          embeddingModel: (await router.of(partition)).embeddingModel,
          remote: router.remotes.map((one) => ({
            name: one.name,
            kind: one.kind,
            region: one.region,
            use: useOf(one),
          })),
          outage: (await router.outages.current(partition))?.reason,
        };
      },
    command: { usage: "models list", print: describeModels },
  }),

  /**
   * Sets the regions whose remote models a partition may use. An empty list allows local models only. The caller must
   * be an Admin of the partition. Returns the job that embeds documents again where needed, or null if nothing has
   * changed.
   */
  setResidency: call("PUT /models/residency", {
    summary: "Set the regions whose remote models may process a partition",
    args: { partition: text, regions: texts },
    output: z.object({ job: path.nullable() }),
    access: ({ partition }) => ["All", parseSegment(partition, "partition")],
    method:
      ({ host, origin }) =>
      async (partition: string, regions: readonly string[]): Promise<Readonly<{ job: string | null }>> => {
        const wanted = { regions: parseArgument(regionsSchema, regions, "The list of regions") };
        const path = residencyPath(partition);
        const { head, events } = await host.streams.execute(residency, path, wanted, origin);
        if (events.length === 0) return { job: null };
        const system = { ...SYSTEM, cause: causeAt(path, head.revision), correlation: head.modified?.correlation };
        return { job: await followChange(host, { path, revision: head.revision }, system) };
      },
  }),

  /**
   * Waits for the job that `setResidency` returned. It returns early, with `outage`, if all remaining work waits for a
   * model that is down.
   */
  awaitEmbedding: awaited("GET /models/embedding", {
    summary: "Wait for the job that embeds documents again after a change of regions",
    args: { job: path },
    output: z.object({ outage: text.optional() }),
    access: "checked inside",
    method:
      ({ host, mesh }: Caller<ModelsHost>) =>
      (job: string): Observable<Readonly<{ outage?: string | undefined }>> =>
        defer(async () => {
          const handle = mesh.jobs.at(job);
          await handle.get();
          return { outage: await stallsBefore(host, handle, "") };
        }),
  }),
};
