import { termKinds } from "../../../domain/documents/taxonomy/term.ts";
import { taxonomy } from "../../../services/documents/taxonomy/taxonomy.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { modelRouterModule } from "../models/router-module.ts";
import { packCommands } from "../packs/commands.ts";
import { taxonomyCommands } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Shows and changes a partition's roles, message types and address kinds. */
    readonly taxonomy: Facade<typeof taxonomy>;
  }
}

/** The roles, message types and address kinds of packs, and each partition's changes to them. */
export const taxonomyModule = defineModule({
  name: "taxonomy",
  needs: [modelRouterModule],
  kinds: Object.values(termKinds),
  operations: { taxonomy },
  commands: [taxonomyCommands, packCommands],
});
