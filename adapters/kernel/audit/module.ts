import { audit } from "../../../services/kernel/audit/audit.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { auditCommands } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Reads the history of nodes, and verifies the event log. */
    readonly audit: Facade<typeof audit>;
  }
}

/** Provides `mesh.audit`, which reads the history of nodes and verifies the event log. */
export const auditModule = defineModule({
  name: "audit",
  operations: { audit },
  commands: [auditCommands],
});
