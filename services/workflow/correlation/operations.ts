import { z } from "zod";
import { call } from "../../kernel/modules/operation.ts";
import { flag, partition, path, text } from "../../kernel/modules/shapes.ts";

export const correlations = {
  get: call("GET /correlations", {
    summary: "Find the job that owns an outside artifact",
    args: { artifact: text },
    options: { partition },
    output: z.object({ path, artifact: text, hasPending: flag }).nullable(),
    run: ({ mesh }, { artifact, ...where }) => mesh.correlations.get(artifact, where),
  }),
  publish: call("POST /correlations/events", {
    summary: "Pass an artifact's event to its owner",
    args: { artifact: text, event: z.strictObject({ id: text, type: text, data: z.json().optional() }) },
    options: { partition },
    isRepeatable: true,
    run: ({ mesh }, { artifact, event, ...where }) => mesh.correlations.publish(artifact, event, where),
  }),
};
