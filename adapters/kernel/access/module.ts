import { access } from "../../../services/kernel/access/access-control.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { userCommands } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Manages users, groups, partitions, grants and denials. */
    readonly access: Facade<typeof access>;
  }
}

/** Provides `mesh.access`, which manages users, groups, partitions, grants and denials. */
export const accessModule = defineModule({
  name: "access",
  operations: { access },
  topics: {
    partitions: "list and create partitions",
    groups: "create groups, and add or remove their members",
    access: "grant and deny roles, set policies, and check permissions",
  },
  commands: [userCommands],
});
