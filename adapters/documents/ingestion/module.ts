import { DISCOVERY_JOB } from "../../../domain/documents/document/references.ts";
import { runsSeen } from "../../../services/documents/ingestion/changes-seen.ts";
import { Directory, discoveryJob } from "../../../services/documents/ingestion/discovery.ts";
import { ingestJob } from "../../../services/documents/ingestion/ingest-job.ts";
import { IngestionState } from "../../../services/documents/ingestion/ingestion-state.ts";
import { initializeJob } from "../../../services/documents/ingestion/initialize.ts";
import { onMesh, storage } from "../../../services/documents/ingestion/operations.ts";
import { provisioning } from "../../../services/documents/ingestion/provisioning.ts";
import { readDocumentJob } from "../../../services/documents/ingestion/read-document.ts";
import { defineModule, withServices } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { approvalsModule } from "../../workflow/approvals/module.ts";
import { inboxModule } from "../../workflow/inbox/module.ts";
import { contentModule } from "../content/module.ts";
import { extractorModule } from "../extractors/module.ts";
import { labelsModule } from "../labels/module.ts";
import { modelRouterModule } from "../models/router-module.ts";
import { storesModule } from "../storage/module.ts";
import { ingestCommands } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh extends Facade<typeof onMesh> {
    /** Attaches containers to partitions, and ingests their files. */
    readonly storage: Facade<typeof storage>;
  }
}

/** Attaches containers to partitions, and ingests their files. */
export const storageModule = defineModule({
  name: "storage",
  needs: [approvalsModule, inboxModule, modelRouterModule, storesModule, contentModule, extractorModule, labelsModule],
  operations: { mesh: onMesh, storage },
  helpGroup: {
    title: "Documents",
    rank: 10,
    commands: [
      "ingest",
      "search",
      "documents",
      "parts",
      "reparse",
      "erase",
      "storage",
      "labels",
      "taxonomy",
      "pack",
      "models",
    ],
  },
  commands: [ingestCommands],
  checks: async () => (await import("../checks.ts")).checks,
  nativeLibraries: ["sharp", "@napi-rs/canvas"],
  start(kernel) {
    const provides = { ingestion: new IngestionState() };
    const host = withServices(kernel, provides);
    const [directory, provision] = [new Directory(), provisioning(host)];
    // A failed read is reported on its document, but a failed search for a cited file has no such node, so it raises a
    // flag.
    host.flagAlone(DISCOVERY_JOB);
    return {
      provides,
      typesSeen: runsSeen(host),
      jobs: [
        initializeJob(host, provision),
        ingestJob(host, directory),
        discoveryJob(host, directory),
        readDocumentJob(host, directory),
        host.governed(provision),
      ],
      timings: [
        {
          name: "heddle_parse_seconds",
          help: "How long documents took to be parsed on this host, with their wait for a parser.",
          buckets: [0.01, 0.05, 0.25, 1, 5, 30, 120, 600],
          timesMs$: host.ingestion.parseTimesMs$,
        },
      ],
    };
  },
});
