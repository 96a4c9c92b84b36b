import { type AggregateFinder, aggregateFinder } from "../../../services/kernel/aggregates/handle.ts";
import { aggregates } from "../../../services/kernel/aggregates/operations.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import { composed, type Facade } from "../../../services/kernel/modules/operation.ts";
import { type ModuleFinder, moduleFinder } from "../../../services/kernel/modules/typed-access.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Returns the typed handle of one aggregate. The scope is a partition, or any path in one. */
    readonly aggregate: AggregateFinder;
    /** Sends commands to aggregates and reads their state, by name and without their types. */
    readonly aggregates: Facade<typeof aggregates>;
    /** Returns the typed operations of one of the host's modules. */
    readonly module: ModuleFinder;
  }
}

/** Lets callers reach the aggregates and modules that users define. */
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
