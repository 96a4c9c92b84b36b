import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { mesh } from "../../../services/kernel/queries/operations.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh extends Facade<typeof mesh> {}
}

/** Provides `mesh.query` and `mesh.syncedQuery`, which find nodes. */
export const queriesModule = defineModule({ name: "queries", operations: { mesh } });
