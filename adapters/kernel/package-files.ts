import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);
const root = dirname(require.resolve("heddle/package.json"));

/** A file or folder that ships with Heddle, such as a pack. */
export const packageFile = (...segments: string[]): string => join(root, ...segments);

/** The built entry point of a worker, also for a caller that runs from source. The build finds them by this call. */
export const workerFile = (pathInAdapters: string): string => packageFile("dist", "bundle", pathInAdapters);

export const packageVersion = (): string => require("heddle/package.json").version;

/** Those that Heddle runs on, as a range. */
export const nodeVersions = (): string => require("heddle/package.json").engines.node;
