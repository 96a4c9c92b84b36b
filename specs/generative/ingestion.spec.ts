import { startHost, startWorkers } from "../documents/support/quick-host.ts";
import { Scenario } from "./folder/scenario.ts";
import { seeds } from "./seeds.ts";

const ROUNDS = 7;
const SEEDS_PER_HOST = 20;

const all = seeds(6);
const batches = all.flatMap((_, index) =>
  index % SEEDS_PER_HOST === 0 ? [all.slice(index, index + SEEDS_PER_HOST)] : [],
);

let workers: ReturnType<typeof startWorkers>;
beforeAll(() => {
  workers = startWorkers();
});

describe.each(batches.map((batch) => [batch]))("ingestion follows the folder", (batch) => {
  let host: Awaited<ReturnType<typeof startHost>>;
  beforeAll(async () => {
    host = await startHost(workers);
  });
  afterAll(() => host.close());

  test.each(batch)("each user sees what the model predicts, for seed %i", async (seed) => {
    const scenario = new Scenario(host, seed);
    await scenario.play(ROUNDS).catch((error) => {
      throw new Error(`${error.message}\n\nAfter:\n  ${scenario.actions.join("\n  ")}`, { cause: error });
    });
    expect(host.warnings.splice(0)).toEqual([]);
  });
});
