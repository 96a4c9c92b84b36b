import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { type Scenario, scenarioSchema } from "../../../domain/extensions/spec-kit/scenario.ts";
import { shippedPacks } from "../../documents/public.ts";
import { HeddleError, packageFile, parseArgument, readJsonc } from "../../kernel/public.ts";
import { readSample } from "./sample.ts";

const shipped = (): readonly string[] =>
  readdirSync(packageFile("packs", "scenarios")).map((file) => basename(file, ".jsonc"));

/** Reads a built-in scenario by name, or a scenario file. Its module and pack paths are relative to the file. */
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
  const { module, pack } = scenario;
  return {
    ...scenario,
    ...(module && { module: resolve(dirname(file), module) }),
    ...(pack && !shippedPacks().includes(pack) && { pack: resolve(dirname(file), pack) }),
  };
}

/**
 * Returns a copy of the scenario for each pack to run it with. Throws if a pack lacks a corpus or valid expectations.
 */
export function withPacks(scenario: Scenario, named = scenario.pack): readonly Scenario[] {
  if (named === undefined && !scenario.forEachPack) return [scenario];
  return (named === undefined ? shippedPacks() : [named]).map((pack) => {
    readSample(pack);
    const steps = scenario.steps.map((step) => ({ ...step, title: `${basename(pack)}: ${step.title}` }));
    return { ...scenario, pack, steps };
  });
}
