// `npm run simulate`. What it does and what it checks is in docs/simulation.md.
import { register } from "node:module";
import { program } from "commander";
import { positiveInteger } from "../support/positive-integer.mjs";

program
  .name("npm run simulate --")
  .option("--seeds <count>", "how many seeds to run (default: 200, or 1 with --seed)", positiveInteger)
  .option("--seed <first>", "the seed to start from; on its own, it also prints that schedule", positiveInteger)
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();
const options = program.opts();
const { seed: first = 1, seeds: count = options.seed ? 1 : 200 } = options;

process.setSourceMapsEnabled(true);
register("./typescript-hooks.mjs", import.meta.url);
const { simulate } = await import("./simulate.ts");

let seed = first;
const announceFailure = () => console.log(`Seed ${seed} failed. To see it again: npm run simulate -- --seed ${seed}`);
process.on("uncaughtExceptionMonitor", announceFailure);

const tally = new Map();
let failures = 0;
for (; seed < first + count; seed++) {
  const { schedule, violations } = await simulate(seed);
  for (const { what, atMs, detail } of schedule) {
    tally.set(what, (tally.get(what) ?? 0) + 1);
    if (options.seed && !options.seeds) console.log(`${atMs}`.padStart(7), what, detail);
  }
  if (violations.length === 0) continue;
  failures++;
  announceFailure();
  for (const { invariant, detail } of violations) console.log(`  ${invariant}: ${detail}`);
}
for (const [what, times] of [...tally].sort()) console.log(`${times}`.padStart(9), what);
console.log(`${count - failures} of ${count} seeds passed.`);
process.exitCode = failures > 0 ? 1 : 0;
