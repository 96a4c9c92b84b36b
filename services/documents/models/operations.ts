import { from } from "rxjs";
import { z } from "zod";
import { call, live } from "../../kernel/modules/operation.ts";
import { partition, path, text, texts } from "../../kernel/modules/shapes.ts";

export const models = {
  get: call("GET /models", {
    summary: "Read a partition's residency, and which remote models serve it",
    args: { partition },
    output: z.object({
      partition: text,
      regions: texts,
      embeddingModel: text,
      remote: z.array(z.object({ name: text, kind: text, region: text.optional(), use: text })),
      outage: text.optional(),
    }),
    run: ({ mesh }, { partition }) => mesh.models.get(partition),
  }),
  setResidency: call("PUT /models/residency", {
    summary: "Set the regions whose models may see a partition",
    args: { partition: text, regions: texts },
    output: z.object({ job: path.nullable() }),
    run: ({ mesh }, { partition, regions }) => mesh.models.setResidency(partition, regions),
  }),
  awaitEmbedding: live("GET /models/embedding", {
    summary: "Wait for the job that follows from a change of residency",
    args: { job: path },
    output: z.object({ outage: text.optional() }),
    isAwaited: true,
    run: ({ mesh }, { job }) => from(mesh.models.awaitEmbedding(job)),
  }),
};
