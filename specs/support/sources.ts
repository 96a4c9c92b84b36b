import { readdirSync, readFileSync } from "node:fs";
import { sep } from "node:path";
import { packageFile } from "../../adapters/kernel/package-files.ts";

/** The code and Markdown files below these folders, with their paths from the package's root. */
export const sourceFiles = (...folders: string[]) =>
  folders
    .flatMap((folder) =>
      readdirSync(packageFile(folder), { recursive: true, encoding: "utf8" }).map(
        (path) => `${folder}/${path.replaceAll(sep, "/")}`,
      ),
    )
    .filter((path) => /\.(tsx?|m?js|sh|ya?ml|md)$/.test(path) && !path.includes("/node_modules/"))
    .map((path) => ({ path, text: readFileSync(packageFile(path), "utf8") }));
