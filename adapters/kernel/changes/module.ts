import { changes } from "../../../services/kernel/changes/changes.ts";
import { Cursors } from "../../../services/kernel/changes/cursors.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { changesCommands } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Lists and follows the events that you can read, in the order of the log. */
    readonly changes: Facade<typeof changes>;
  }
}

/** Provides `mesh.changes`, which lists and follows the events that a caller can read. */
export const changesModule = defineModule({
  name: "changes",
  operations: { changes },
  commands: [changesCommands],
  start: (host) => ({ provides: { cursors: new Cursors(host) } }),
});
