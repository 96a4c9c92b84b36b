import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);
const root = dirname(require.resolve("heddle/package.json"));

/** Returns the path of a file or folder that ships with Heddle, such as a pack. */
export const packageFile = (...segments: string[]): string => join(root, ...segments);

/**
 * Returns the path of a worker's built entry point, even when running from source. The build finds workers by this
 * call.
 */
export const workerFile = (pathInAdapters: string): string => packageFile("dist", "bundle", pathInAdapters);

export const packageVersion = (): string => require("heddle/package.json").version;

/** The range of Node versions that Heddle supports. */
export const nodeVersions = (): string => require("heddle/package.json").engines.node;
