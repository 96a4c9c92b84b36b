import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { packageFile } from "../../adapters/kernel/package-files.ts";

/** The libraries that load before a bundle's first line runs. */
function librariesOf(entry: string): string[] {
  const [files, libraries] = [new Set([packageFile("dist/bundle", entry)]), new Set<string>()];
  for (const file of files) {
    for (const [, name] of readFileSync(file, "utf8").matchAll(/^(?:import (?:.* from )?|\} from )"(.+)";$/gm)) {
      if (name.startsWith(".")) files.add(join(dirname(file), name));
      else if (!name.startsWith("node:")) libraries.add(name);
    }
  }
  return [...libraries].sort();
}

test("the CLI loads only what it needs to forward a command line and to print", () => {
  expect(librariesOf("cli/main.js")).toEqual(["cli-progress"]);
});

test("the SDK shares the installed zod, and loads no model runtime, parser, server or cloud client", () => {
  const libraries = librariesOf("sdk/index.js");
  expect(libraries).toContain("zod");
  const heavy = /onnx|pdfjs|tesseract|sharp|mailparser|fastify|pglite|^pg$|eventstore|aws|azure|octokit|jiti/;
  expect(libraries.filter((name) => heavy.test(name))).toEqual([]);
});
