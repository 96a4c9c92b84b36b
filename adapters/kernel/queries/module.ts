import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { mesh } from "../../../services/kernel/queries/operations.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh extends Facade<typeof mesh> {}
}

export const queriesModule = defineModule({ name: "queries", operations: { mesh } });
