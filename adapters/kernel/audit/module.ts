import { Audit } from "../../../services/kernel/audit/audit.ts";
import { audit } from "../../../services/kernel/audit/operations.ts";
import type { Surface } from "../../../services/kernel/mesh.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import { type Caller, composed } from "../../../services/kernel/modules/operation.ts";
import { auditCommands } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    readonly audit: Surface<Audit>;
  }
}

export const auditModule = defineModule({
  name: "audit",
  operations: { mesh: { audit: composed(({ host, origin }: Caller) => new Audit(host, origin)) }, audit },
  commands: [auditCommands],
});
