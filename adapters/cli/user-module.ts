import { createJiti } from "jiti";
import { HeddleError, messageOf } from "../../domain/kernel/errors.ts";
import { isObject } from "../../domain/kernel/json.ts";
import type { Module } from "../../services/kernel/modules/module.ts";
import type { MeshOptions } from "../sdk/owners-mesh.ts";

const isModule = (given: unknown): given is Module => isObject(given) && given.isModule === true;

/** Loads a JavaScript or TypeScript file whose default export is a module, or options for `openMesh`. */
export async function loadUserModule(file: string): Promise<MeshOptions> {
  const loaded = await createJiti(import.meta.url, { fsCache: false, interopDefault: false, nativeModules: ["heddle"] })
    .import<{ default?: unknown }>(file)
    .catch((error) => {
      throw new HeddleError("InvalidArgument", `The module ${file} cannot be loaded: ${messageOf(error)}`);
    });
  if (isModule(loaded.default)) return { modules: [loaded.default] };
  if (isObject(loaded.default) && !("handler" in loaded.default)) return loaded.default;
  throw new HeddleError(
    "InvalidArgument",
    `${file} does not export a module or options as its default. Add a line such as: export default { types: [Claim], jobs: [settle] };`,
  );
}
