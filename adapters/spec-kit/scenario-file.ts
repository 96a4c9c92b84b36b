import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { HeddleError } from "../../domain/errors.ts";
import { parseArgument } from "../../domain/parse-argument.ts";
import { type Scenario, scenarioSchema } from "../../domain/spec-kit/scenario.ts";
import { readJsonc } from "../models/packs.ts";
import { packageFile } from "../package-files.ts";

const shipped = (): readonly string[] =>
  readdirSync(packageFile("packs", "scenarios")).map((file) => basename(file, ".jsonc"));

/** By the name of one that ships with Heddle, or by its file. Its module is found from there. */
export function readScenario(nameOrFile: string, workingFolder = process.cwd()): Scenario {
  const file = shipped().includes(nameOrFile)
    ? packageFile("packs", "scenarios", `${nameOrFile}.jsonc`)
    : resolve(workingFolder, nameOrFile);
  if (!existsSync(file)) {
    throw new HeddleError(
      "InvalidArgument",
      `There is no scenario ${nameOrFile}. Give a file, or one of: ${shipped().join(", ")}.`,
    );
  }
  const scenario = parseArgument(scenarioSchema, readJsonc(file), file);
  return scenario.module ? { ...scenario, module: resolve(dirname(file), scenario.module) } : scenario;
}
