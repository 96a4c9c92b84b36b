import { MemoryLog } from "../doubles/memory-log.ts";
import { check, FINISHED, type Violation } from "./checker.ts";
import { Clients } from "./clients.ts";
import { Cluster } from "./cluster.ts";
import { Faults } from "./faults.ts";
import { type Happening, World } from "./world.ts";

const RUN_MS_MAX = 600_000;
const TASKS_MAX = 200_000;

export type Run = Readonly<{ schedule: readonly Happening[]; violations: readonly Violation[] }>;

/** Runs one seed until no work is left, and checks the result. */
export async function simulate(seed: number, log = new MemoryLog()): Promise<Run> {
  const world = new World(seed);
  const faults = new Faults(world);
  const cluster = new Cluster(log, world, faults);
  const { acknowledgements } = new Clients(world, faults, cluster, () => log.store.all.length);

  const noteRecords = async () => {
    const { signal } = new AbortController();
    for await (const { records } of log.follow({ prefixes: ["job-", "node-"], after: "start", signal })) {
      for (const { type, stream, data } of records) world.note(type, `${stream} ${data}`);
    }
  };
  noteRecords();

  const isAtRest = await world.comesToRest(RUN_MS_MAX, TASKS_MAX);
  const restless = isAtRest ? [] : [{ invariant: FINISHED, detail: "the hosts never became idle" }];
  return { schedule: world.schedule, violations: [...restless, ...check(log.store.all, acknowledgements)] };
}
