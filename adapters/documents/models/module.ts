import { embedders } from "../../../domain/documents/models/embedders.ts";
import { models } from "../../../services/documents/models/operations.ts";
import { declareEmbedders, reEmbedding, reEmbedJob } from "../../../services/documents/models/re-embedding.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { contentModule } from "../content/module.ts";
import { extractorModule } from "../extractors/module.ts";
import { storageModule } from "../ingestion/module.ts";
import { storesModule } from "../storage/module.ts";
import { modelCommands } from "./commands.ts";
import { modelRouterModule } from "./router-module.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Shows and sets which remote models may process a partition. */
    readonly models: Facade<typeof models>;
  }
}

/** Shows and sets a partition's residency, and embeds its documents again when its embedding model changes. */
export const modelsModule = defineModule({
  name: "models",
  needs: [modelRouterModule, storesModule, contentModule, extractorModule, storageModule],
  kinds: [embedders],
  operations: { models },
  commands: [modelCommands],
  start: (host, { onlyJobType }) => ({
    jobs: [reEmbedJob(host)],
    processes: [reEmbedding(host)],
    ready: () => declareEmbedders(host, !!host.dispatcher && !onlyJobType),
  }),
});
