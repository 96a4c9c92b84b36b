import { runInNewContext } from "node:vm";
import * as zod from "zod";

export const LOAD_MS_MAX = 2_000;

function requireZod(name: string): typeof zod {
  if (name === "zod") return zod;
  throw new Error(`A node type may import only "zod", not "${name}".`);
}

/** The context has none of Node's globals. This prevents accidental side effects, but is not a security boundary. */
export function loadSchema(code: string): zod.ZodType {
  const exports: { default?: unknown } = {};
  runInNewContext(code, { exports, require: requireZod }, { filename: "type.js", timeout: LOAD_MS_MAX });
  if (exports.default instanceof zod.ZodType) return exports.default;
  throw new Error("The default export must be a zod schema, as in: export default z.object({ … })");
}
