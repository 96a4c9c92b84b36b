import type { ArtifactEvent } from "../../../domain/workflow/correlation/correlation.ts";
import { correlation } from "../../../domain/workflow/correlation/decider.ts";
import { seenId } from "../../../domain/workflow/correlation/seen.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { deliveryProcess, ownerWatch } from "../../../services/workflow/correlation/adoption.ts";
import { correlations } from "../../../services/workflow/correlation/correlations.ts";
import { nextEvent, type OwnOptions, own } from "../../../services/workflow/correlation/owning.ts";
import { Publisher } from "../../../services/workflow/correlation/publisher.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Routes events about external artifacts, such as pull requests, to the jobs that own them. */
    readonly correlations: Facade<typeof correlations>;
  }
}

declare module "../../../services/kernel/jobs/context.ts" {
  interface JobContext {
    /** Makes this job the owner of an external artifact, so that it receives the artifact's events. */
    own(artifact: string, options?: OwnOptions): Promise<void>;
    /** Returns the oldest pending event on an artifact that this job owns. Parks until there is one. */
    nextEvent(name: string, artifact: string): Promise<ArtifactEvent>;
  }
}

/** Provides `mesh.correlations`, which routes events about external artifacts to the jobs that own them. */
export const correlationModule = defineModule({
  name: "correlation",
  operations: { correlations },
  kinds: [correlation, seenId],
  jobMethods: { own, nextEvent },
  start: (host) => ({
    provides: { publisher: new Publisher(host) },
    jobs: [ownerWatch(host)],
    processes: [deliveryProcess(host)],
  }),
});
