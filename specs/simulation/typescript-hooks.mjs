// Lets Node 20 run TypeScript outside Jest.
import { fileURLToPath } from "node:url";
import { transformFileSync } from "@swc/core";

export function load(url, context, next) {
  if (!url.endsWith(".ts")) return next(url, context);
  const { code } = transformFileSync(fileURLToPath(url), { jsc: { target: "es2023" }, sourceMaps: "inline" });
  return { format: "module", source: code, shortCircuit: true };
}
