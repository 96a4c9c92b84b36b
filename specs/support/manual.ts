import { readdirSync } from "node:fs";
import { sep } from "node:path";
import { packageFile } from "../../adapters/kernel/package-files.ts";

/** The Markdown pages in docs/ and its subfolders, as paths from the package's root. */
export const manualPages = readdirSync(packageFile("docs"), { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".md"))
  .map((path) => `docs/${path.replaceAll(sep, "/")}`);
