// What a module's adapters may import from the kernel. "heddle/module" exports it to users.

export * from "../../services/kernel/public.ts";

// Helpers for CLI commands that do more than make one call and print its result.
export { listing, paging as listingPages, reading, writing } from "../cli/answers.ts";
export { positiveInteger } from "../cli/arguments.ts";
export { show, showEach } from "../cli/format.ts";
export type { Commands, Session } from "../cli/task.ts";

// Checks for `heddle doctor`.
export { broken, type Check, type Checks, check, ok, warning } from "../doctor/check.ts";

// Settings, secrets, optional packages and the files that ship with Heddle.
export { requirePackages } from "./optional-packages.ts";
export { packageFile, workerFile } from "./package-files.ts";
export { readSecret } from "./secrets.ts";
export { readJsonc, withSecretsFrom } from "./text-files.ts";
