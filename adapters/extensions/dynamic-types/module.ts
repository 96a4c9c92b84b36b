import { dynamicType } from "../../../domain/extensions/dynamic-type/dynamic-type.ts";
import { release } from "../../../domain/extensions/dynamic-type/release.ts";
import { installCompilation } from "../../../services/extensions/dynamic-types/compilation.ts";
import type { TypesHost } from "../../../services/extensions/dynamic-types/host.ts";
import { types } from "../../../services/extensions/dynamic-types/operations.ts";
import { Releases } from "../../../services/extensions/dynamic-types/releases.ts";
import { Types } from "../../../services/extensions/dynamic-types/types.ts";
import type { Surface } from "../../../services/kernel/mesh.ts";
import { defineModule, withServices } from "../../../services/kernel/modules/module.ts";
import { type Caller, composed } from "../../../services/kernel/modules/operation.ts";
import { startedWith } from "../../../services/kernel/processes/node-runs.ts";
import { typeScriptCompiler as compiler } from "../compiler/typescript.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    readonly types: Surface<Types>;
  }
}

export const dynamicTypesModule = defineModule({
  name: "dynamic-types",
  operations: { mesh: { types: composed(({ host, origin }: Caller<TypesHost>) => new Types(host, origin)) }, types },
  kinds: [dynamicType, release],
  start(host) {
    const releases = new Releases(host, compiler);
    const provides = { compiler, releases };
    host.nodeTypes.loadFrom(releases);
    return {
      provides,
      ...startedWith([installCompilation(withServices(host, provides))]),
      close: () => releases.close(),
    };
  },
});
