import { annotatedBy, partAnnotation } from "../../../domain/documents/annotation/annotation.ts";
import { learner } from "../../../domain/documents/learning/learner.ts";
import { annotationNode } from "../../../services/documents/labels/annotations.ts";
import { labels } from "../../../services/documents/labels/operations.ts";
import { learningJobs, learningProcess } from "../../../services/documents/learning/learning.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { contentModule } from "../content/module.ts";
import { extractorModule } from "../extractors/module.ts";
import { modelRouterModule } from "../models/router-module.ts";
import { taxonomyModule } from "../taxonomy/module.ts";
import { labelCommands } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Reads and corrects the labels of documents, and trains on the corrections. */
    readonly labels: Facade<typeof labels>;
  }
}

/** Documents' labels, their corrections, and the heads that a partition learns from these. */
export const labelsModule = defineModule({
  name: "labels",
  needs: [modelRouterModule, contentModule, taxonomyModule, extractorModule],
  kinds: [partAnnotation, learner],
  operations: { labels },
  commands: [labelCommands],
  start(host) {
    host.derivedNodes.set(partAnnotation, (origin, path) => {
      const annotated = annotatedBy(path);
      return annotated ? annotationNode({ host, origin }, annotated, path) : undefined;
    });
    return { jobs: learningJobs(host), processes: [learningProcess(host)] };
  },
});
