import { personDecision } from "../../../domain/documents/persons/decision.ts";
import { persons as mentions } from "../../../projections/documents/persons.ts";
import { persons } from "../../../services/documents/persons/operations.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { contentModule } from "../content/module.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Lists the persons that documents name, and merges and splits them. */
    readonly persons: Facade<typeof persons>;
  }
}

/** Persons across documents, joined on evidence or by a user's decision. */
export const personsModule = defineModule({
  name: "persons",
  needs: [contentModule],
  kinds: [personDecision],
  readModels: [mentions],
  operations: { persons },
  topics: { persons: "list the persons across documents, and merge and split them" },
});
