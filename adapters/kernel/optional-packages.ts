import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { HeddleError } from "../../domain/kernel/errors.ts";

const { resolve } = createRequire(import.meta.url);

/** Looks for the package's folder, because some packages export nothing that `require` can resolve. */
export const isInstalled = (name: string): boolean =>
  resolve.paths(name)?.some((folder) => existsSync(join(folder, name))) ?? false;

/** Throws `NotInstalled` if one of these optional packages is missing. The message starts with `work`. */
export function requirePackages(work: string, ...names: string[]): void {
  const missing = names.filter((name) => !isInstalled(name));
  if (missing.length === 0) return;
  throw new HeddleError(
    "NotInstalled",
    `${work} needs ${missing.join(", ")}, which this installation of Heddle lacks. Run npm install --include=optional.`,
  );
}
