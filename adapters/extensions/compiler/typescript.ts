import { core } from "zod";
import type { Compiler } from "../../../services/extensions/dynamic-types/compiler.ts";
import { loadSchema } from "./load.ts";

/** TypeScript is loaded only to compile. A host that just loads releases does not need it. */
export const typeScriptCompiler: Compiler = {
  platform: `zod ${core.version.major}`,
  compile: async (source, signal) => (await import("./compile.ts")).compile(source, signal),
  load: loadSchema,
};
