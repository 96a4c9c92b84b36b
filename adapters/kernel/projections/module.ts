import { checkComplete } from "../../../domain/kernel/projection/define.ts";
import { byName } from "../../../services/kernel/by-name.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { projections } from "../../../services/kernel/projections/projections.ts";
import { Supervisor } from "../../../services/kernel/projections/supervisor.ts";
import { layoutOf } from "../folder/layout.ts";
import { checkProjections, faultNotesIn } from "./fault-notes.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Queries the projections that you have defined. */
    readonly projections: Facade<typeof projections>;
  }
}

/** Runs the projections that users define, and provides `mesh.projections` to query them. */
export const projectionsModule = defineModule({
  name: "projections",
  operations: { projections },
  topics: { projections: "query your own projections" },
  checks:
    async () =>
    ({ data }) => [checkProjections(data)],

  start(host, { projections: given = [], postgresUrl, runJobs = true, onlyJobType }) {
    const supervisors = new Map<string, Supervisor>();
    const provides = { projections: supervisors };
    const definitions = [...byName("projections", given).values()];
    if (definitions.length === 0) return { provides };
    definitions.forEach(checkComplete);
    async function startAll() {
      const { openDatabase } = await import("../postgres/open-database.ts");
      // Users' SQL gets its own files or connections, so it cannot block the built-in read models or be reset with
      // them.
      const database = await openDatabase(postgresUrl, layoutOf(host.data).projections, host.warn);
      const notes = faultNotesIn(host.data);
      for (const one of definitions) supervisors.set(one.name, new Supervisor(host, database, one, notes));
      const all = [...supervisors.values()];
      return {
        provides,
        // A short-lived command starts only the projections that it queries.
        ready: async () => runJobs && !onlyJobType && all.map((one) => one.running()),
        rebuild: () => allDone(all.map((one) => one.rebuild())),
        close: () => allDone(all.map((one) => one.close())).finally(() => database.close()),
      };
    }
    return startAll();
  },
});

/** Like `Promise.all`, except that it rejects only once every one has settled. */
const allDone = (work: readonly Promise<unknown>[]) => Promise.allSettled(work).then(() => Promise.all(work));
