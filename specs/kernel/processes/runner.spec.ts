import { join } from "node:path";
import { openEventStoreLog } from "../../../adapters/kernel/eventstoredb/eventstore-log.ts";
import { openSqliteLog } from "../../../adapters/kernel/sqlite/sqlite-log.ts";
import { systemClock as clock } from "../../../adapters/kernel/system-clock.ts";
import { emit } from "../../../domain/kernel/decider.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { onEvent, onTransition } from "../../../domain/kernel/process-manager.ts";
import { asProcess } from "../../../services/kernel/processes/process.ts";
import { Processes } from "../../../services/kernel/processes/processes.ts";
import { readLog } from "../../../services/kernel/streams/records.ts";
import { Streams } from "../../../services/kernel/streams/streams.ts";
import { LOGS } from "../../support/installation.ts";
import { startEventStore } from "../../support/logs.ts";
import { afterwards, gate, range, scratchFolder, until } from "../../support/scratch.ts";

const counter = {
  category: "counter",
  evolve: (sum, event) => (sum ?? 0) + event.by,
  decide: (_, { type, by }) => emit({ type, by }),
};

async function openLog(kind) {
  if (kind === "SQLite") return openSqliteLog(join(scratchFolder(), "log.sqlite"));
  const server = await startEventStore();
  afterwards(() => server.stop());
  return openEventStoreLog({ url: server.url, namespace: server.freshNamespace() });
}

async function bench(kind = "SQLite") {
  const log = await openLog(kind);
  afterwards(() => log.close());
  const warnings = [];
  const warn = (what) => warnings.push(what);
  const streams = new Streams(log, clock, warn);
  const add = (by, path = "a", type = "Added") => streams.execute(counter, path, { type, by }, { actor: "ana" });
  async function run(processes, shouldRun = true) {
    const running = new Processes({ log, clock, warn }, processes, shouldRun);
    afterwards(() => running.stop());
    await running.registered;
    return running;
  }
  return { log, warnings, add, run };
}

function recorder(name, { before = async () => {}, backfill = false } = {}) {
  const seen = [];
  const reactions = [onEvent(counter, ["Added"], ({ event }) => [event.by])];
  const process = asProcess({ name, reactions, backfill }, async (by) => {
    await before(by);
    seen.push(by);
  });
  return { seen, process };
}

describe.each(LOGS)("a process manager on %s", (kind) => {
  test("begins at its first registration, and after a restart repeats nothing and misses nothing", async () => {
    const { add, run } = await bench(kind);
    const [fresh, backfilled] = [recorder("fresh"), recorder("backfilled", { backfill: true })];
    const both = [fresh.process, backfilled.process];
    await add(1);
    await (await run(both, false)).stop();
    await add(2);
    const first = await run(both);
    await add(3);
    await until(() => fresh.seen.includes(3) && backfilled.seen.includes(3));
    await first.stop();
    await add(4);
    await run(both);
    await until(() => fresh.seen.includes(4) && backfilled.seen.includes(4));
    expect([fresh.seen, backfilled.seen]).toEqual([
      [2, 3, 4],
      [1, 2, 3, 4],
    ]);
  });

  test("sees a node as it was around the event, not as it is now", async () => {
    const { add, run } = await bench(kind);
    const seen = [];
    const reactions = [onTransition(counter, ["Added"], ({ before, after }) => [[before, after]])];
    await Promise.all([add(1), add(10, "a", "Ignored"), add(100)]);
    await run([asProcess({ name: "sums", reactions, backfill: true }, async (sums, by) => seen.push([...sums, by]))]);
    await until(() => seen.length === 2);
    expect(seen).toMatchObject([
      [null, 1, { actor: "system", cause: "a@0" }],
      [11, 111, { cause: "a@2" }],
    ]);
  });
});

test("a process that fails holds up no other, and skips nothing, not even across a restart", async () => {
  const { add, run, warnings } = await bench();
  let isBroken = true;
  const before = async (by) => by === 2 && isBroken && Promise.reject(new Error("broken"));
  const [failing, sound] = [recorder("failing", { before }), recorder("sound")];
  const first = await run([failing.process, sound.process]);
  for (const by of [1, 2, 3]) await add(by);
  await until(() => sound.seen.length === 3 && warnings.length > 0);
  await first.stop();
  expect(warnings[0]).toBe("Could not run failing on event 1 of counter-a");
  isBroken = false;
  await run([failing.process, sound.process]);
  await until(() => failing.seen.includes(3));
  expect([[...new Set(failing.seen)], sound.seen]).toEqual([
    [1, 2, 3],
    [1, 2, 3],
  ]);
});

test("a process that falls far behind still gets every event once, in order", async () => {
  const { add, run } = await bench();
  const { open, opened } = gate();
  const [slow, quick] = [recorder("slow", { before: () => opened }), recorder("quick")];
  await run([slow.process, quick.process]);
  await add(0);
  await Promise.all(range(12_000).map((n) => add(n + 1)));
  await until(() => quick.seen.length === 12_001);
  open();
  await add(12_001);
  await until(() => slow.seen.includes(12_001));
  expect(slow.seen).toEqual(range(12_002));
});

test("irrelevant events cause no write", async () => {
  const { add, run, log } = await bench();
  const running = await run([recorder("idle").process]);
  await add(1, "a", "Ignored");
  await running.stop();
  const types = [];
  for await (const records of readLog(log, ["checkpoint-"])) types.push(...records.map(({ type }) => type));
  expect(types).toEqual(["ProcessRegistered"]);
});

test("a permanently refused command logs a warning, and does not block later commands", async () => {
  const { add, run, warnings } = await bench();
  const { seen, process } = recorder("picky", {
    async before(by) {
      if (by === 1) throw new HeddleError("TooLarge", "It will never fit.");
    },
  });
  await run([process]);
  await add(1);
  await add(2);
  await until(() => seen.length > 0);
  expect([seen, warnings]).toEqual([[2], ["picky skipped a refused command for a@0"]]);
});
