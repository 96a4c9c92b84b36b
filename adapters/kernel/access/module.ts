import { AccessControl } from "../../../services/kernel/access/access-control.ts";
import { access } from "../../../services/kernel/access/operations.ts";
import type { Surface } from "../../../services/kernel/mesh.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import { type Caller, composed } from "../../../services/kernel/modules/operation.ts";
import { accessCommands } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    readonly access: Surface<AccessControl>;
  }
}

export const accessModule = defineModule({
  name: "access",
  operations: {
    mesh: { access: composed(({ host, origin }: Caller) => new AccessControl(host.access, origin)) },
    access,
  },
  commands: [accessCommands],
});
