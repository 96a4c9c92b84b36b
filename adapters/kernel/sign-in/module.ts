import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { tokens } from "../../../services/kernel/sign-in/tokens.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Creates, lists and revokes personal tokens for the HTTP API. */
    readonly tokens: Facade<typeof tokens>;
  }
}

/** Provides `mesh.tokens`, which manages personal tokens for the HTTP API. */
export const signInModule = defineModule({
  name: "sign-in",
  operations: { tokens },
  topics: { tokens: "manage personal tokens for the HTTP API" },
});
