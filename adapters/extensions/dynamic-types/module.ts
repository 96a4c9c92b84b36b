import { dynamicType } from "../../../domain/extensions/dynamic-type/dynamic-type.ts";
import { release } from "../../../domain/extensions/dynamic-type/release.ts";
import { installCompilation } from "../../../services/extensions/dynamic-types/compilation.ts";
import { Releases } from "../../../services/extensions/dynamic-types/releases.ts";
import { types } from "../../../services/extensions/dynamic-types/types.ts";
import { defineModule, type Facade, jobsAndProcesses } from "../../kernel/public.ts";
import { typeScriptCompiler as compiler } from "../compiler/typescript.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Manages dynamic node types, whose schemas are compiled from TypeScript while the host runs. */
    readonly types: Facade<typeof types>;
  }
}

/** Provides `mesh.types`, which compiles node types from TypeScript while the host runs. */
export const dynamicTypesModule = defineModule({
  name: "dynamic-types",
  operations: { types },
  kinds: [dynamicType, release],
  start(host) {
    const releases = new Releases(host, compiler);
    host.nodeTypes.loadFrom(releases);
    return {
      provides: { releases },
      ...jobsAndProcesses([installCompilation(host, compiler)]),
      close: () => releases.close(),
    };
  },
});
