import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { HeddleError } from "../../domain/kernel/errors.ts";

const { resolve } = createRequire(import.meta.url);

/** It looks for the folder, since some packages export nothing that `require` can resolve. */
export const isInstalled = (name: string): boolean =>
  resolve.paths(name)?.some((folder) => existsSync(join(folder, name))) ?? false;

/** Refuses work that needs packages which a light install leaves out. `work` is the subject of the message. */
export function requirePackages(work: string, ...names: string[]): void {
  const missing = names.filter((name) => !isInstalled(name));
  if (missing.length === 0) return;
  throw new HeddleError(
    "NotInstalled",
    `${work} needs ${missing.join(", ")}, which this install of Heddle lacks. Run npm install --include=optional.`,
  );
}
