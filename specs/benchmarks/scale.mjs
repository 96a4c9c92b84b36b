// Usage: node specs/benchmarks/scale.mjs FOLDER [GROUP…]
// Times Heddle with 100,000 events and 10,000 parts, and with ten times as many. The stores in FOLDER are kept.
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { embeddingModel, modelId } from "../../dist/adapters/documents/models/catalogue.js";
import { calls, start } from "./scale/calls.mjs";
import { report } from "./scale/figures.mjs";
import { recallOnRealVectors, search } from "./scale/search.mjs";
import { storeOf } from "./scale/store.mjs";
import { erase, replay, transfer } from "./scale/whole.mjs";

process.env.HEDDLE_LOG_LEVEL ??= "error";

const GROUPS = { start, calls, search, replay, transfer, erase };
const BY_DEFAULT = ["start", "calls", "search", "replay"];
const LETTERS = { small: 1_000, large: 10_000 };

const [folder, ...chosen] = process.argv.slice(2);
if (!folder || !chosen.every((name) => name in GROUPS)) {
  console.error(`Usage: scale.mjs FOLDER [${Object.keys(GROUPS).join("|")}…]`);
  process.exit(2);
}
// Each embedding model gets its own stores, because a host would re-embed those of another model.
const root = resolve(folder, modelId(embeddingModel));
mkdirSync(root, { recursive: true });
const stores = [await storeOf(root, "small", LETTERS.small), await storeOf(root, "large", LETTERS.large)];

for (const name of chosen.length > 0 ? chosen : BY_DEFAULT) {
  const [small, large] = [await GROUPS[name](stores[0]), await GROUPS[name](stores[1])];
  report(name, small, large);
  if (name === "search") report("real vectors alone", [], await recallOnRealVectors(await storeOf(root, "real", 0)));
}
