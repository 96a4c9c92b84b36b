import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../adapters/kernel/package-files.ts";
import { scratchFolder } from "../support/scratch.ts";
import { sourceFiles } from "../support/sources.ts";

const pagesIn = (folder: string) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));

test("the pages in docs/reference are what `npm run reference` writes, whatever the environment", () => {
  const folder = scratchFolder();
  const env = { ...process.env, HOME: scratchFolder(), HEDDLE_PORT: "1", HEDDLE_MODELS: "elsewhere", COLUMNS: "40" };
  execFileSync(process.execPath, ["infra/reference.mjs", folder], { cwd: packageFile("."), env });
  expect(pagesIn(packageFile("docs/reference"))).toEqual(pagesIn(folder));
});

test("every HEDDLE_ variable that the source names is declared as a setting", () => {
  const page = readFileSync(packageFile("docs/reference/settings.md"), "utf8");
  const named = sourceFiles("domain", "projections", "services", "adapters").flatMap(
    ({ text }) => text.match(/\bHEDDLE_[A-Z_]*[A-Z]\b/g) ?? [],
  );
  expect(named).toContain("HEDDLE_DATA");
  expect([...new Set(named)].filter((name) => !page.includes(`### \`${name}\``))).toEqual([]);
});
