import { documentPart } from "../../../domain/documents/document/part-kind.ts";
import { logVectors } from "../../../domain/documents/search/log-vectors.ts";
import { logs } from "../../../projections/documents/logs.ts";
import { erasure } from "../../../services/documents/erasure/erasure.ts";
import { logProcesses } from "../../../services/documents/reading/logs.ts";
import { documents } from "../../../services/documents/reading/operations.ts";
import { partAt, partNode } from "../../../services/documents/reading/parts.ts";
import { Sketches } from "../../../services/documents/reading/sketches.ts";
import { defineModule, withServices } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { approvalsModule } from "../../workflow/approvals/module.ts";
import { contentModule } from "../content/module.ts";
import { extractorModule } from "../extractors/module.ts";
import { storageModule } from "../ingestion/module.ts";
import { modelRouterModule } from "../models/router-module.ts";
import { storesModule } from "../storage/module.ts";
import { documentCommands } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Lists, searches, downloads and erases documents. */
    readonly documents: Facade<typeof documents>;
  }
}

declare module "../../../services/kernel/modules/options.ts" {
  interface HostOptions {
    /** Whether this host loads the embedding model for jobs' logs, so that they are found by meaning too. Default: false. */
    readonly embedLogs?: boolean;
  }
}

/** Lists, searches, downloads and erases documents, and searches jobs' logs. */
export const documentsModule = defineModule({
  name: "documents",
  needs: [approvalsModule, modelRouterModule, storesModule, contentModule, extractorModule, storageModule],
  kinds: [documentPart, logVectors],
  readModels: [logs],
  operations: { documents },
  commands: [documentCommands],
  start(kernel, { isServing, embedLogs = false }) {
    const provides = { sketches: new Sketches(), embedsLogs: isServing ?? embedLogs, erasure: erasure(kernel) };
    const host = withServices(kernel, provides);
    host.derivedNodes.set(documentPart, (origin, path) => {
      const part = partAt(path);
      return part && partNode({ host, origin }, part.owner, part.index);
    });
    return { provides, jobs: [host.governed(host.erasure)], processes: logProcesses(host) };
  },
});
