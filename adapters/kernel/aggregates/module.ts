import { type AggregateFinder, aggregateFinder } from "../../../services/kernel/aggregates/handle.ts";
import { aggregates } from "../../../services/kernel/aggregates/operations.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import { composed, type Facade } from "../../../services/kernel/modules/operation.ts";
import { type ModuleFinder, moduleFinder } from "../../../services/kernel/modules/typed-access.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** The typed handle of one aggregate. Its scope is a partition, or any path in one. */
    readonly aggregate: AggregateFinder;
    readonly aggregates: Facade<typeof aggregates>;
    /** The operations of one of the host's modules, with their types. */
    readonly module: ModuleFinder;
  }
}

/** Opens users' own aggregates and modules to callers. */
export const aggregatesModule = defineModule({
  name: "aggregates",
  operations: {
    mesh: {
      aggregate: composed(({ mesh }): AggregateFinder => aggregateFinder(mesh.aggregates)),
      module: composed(({ mesh }): ModuleFinder => moduleFinder(mesh)),
    },
    aggregates,
  },
  topics: { aggregates: "send commands to your own aggregates, and read their state" },
});
