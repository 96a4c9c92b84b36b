// `npm run chaos`. What it does and what it checks is in docs/chaos.md.
import { randomInt } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { register } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Argument, Option, program } from "commander";
import { positiveInteger } from "../support/positive-integer.mjs";
import { GUARDS } from "./sabotage.js";

const SCENARIOS = {
  storm: ["./scenarios.ts"],
  failover: ["./scenarios.ts"],
  kills: ["./scenarios.ts"],
  disk: ["./disk.ts"],
  soak: ["./soak.ts"],
  "soak-embedded": ["./soak.ts", "soakEmbedded"],
};
const DEFAULT_SCENARIOS = ["storm", "failover", "kills", "disk"];
const DETAILS_SHOWN = 5;

program
  .name("npm run chaos --")
  .addArgument(
    new Argument("[scenarios...]", "the scenarios to run").choices(Object.keys(SCENARIOS)).default(DEFAULT_SCENARIOS),
  )
  .option("--seed <number>", "the seed for the faults and the workload (default: random)", positiveInteger)
  .addOption(new Option("--size <size>", "the size of the run").choices(["full", "short", "tiny"]).default("full"))
  .addOption(
    new Option("--without <guard>", "remove this guard from the hosts in the storm scenario").choices(
      Object.keys(GUARDS),
    ),
  )
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();
const { seed = randomInt(1, 1e6), size, without } = program.opts();

process.setSourceMapsEnabled(true);
register("../simulation/typescript-hooks.mjs", import.meta.url);
const { SIZES } = await import("./sizes.ts");

// Exiting also kills the hosts.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

function report({ figures, violations }) {
  for (const [what, figure] of Object.entries(figures)) console.log(`  ${what.padEnd(44)} ${figure}`);
  for (const invariant of new Set(violations.map(({ invariant }) => invariant))) {
    const details = violations.filter((one) => one.invariant === invariant).map(({ detail }) => `    ${detail}`);
    console.log([`  BROKEN (${details.length}): ${invariant}`, ...details.slice(0, DETAILS_SHOWN)].join("\n"));
  }
}

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "heddle-chaos-")));
let allHeld = true;
console.log(`Seed ${seed}`);
for (const name of program.processedArgs[0]) {
  console.log(name);
  const [folder, startMs] = [join(scratch, name), performance.now()];
  mkdirSync(folder);
  const [module, exported = name] = SCENARIOS[name];
  const play = (await import(module))[exported];
  const { figures, violations } = await play({ seed, size: SIZES[size], folder, without });
  report({ figures: { ...figures, seconds: Math.round((performance.now() - startMs) / 1_000) }, violations });
  allHeld &&= violations.length === 0;
}
if (allHeld) rmSync(scratch, { recursive: true });
console.log(allHeld ? "All held." : `Seed ${seed} failed. The logs are in ${scratch}.`);
process.exit(allHeld ? 0 : 1);
