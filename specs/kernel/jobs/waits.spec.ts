import { z } from "zod";
import { defineNodeType } from "../../../domain/kernel/node/node-type.ts";
import { defineJob } from "../../../services/kernel/jobs/definition.ts";
import { inSimulatedTime } from "./simulated.ts";

const Light = defineNodeType("Light", z.object({ colour: z.string() }));
const shows = (colour: string) => ({ node: "default/light", matches: { colour } });
const signal = (job, name: string, signal = name) => job.waitForAny(name, [{ signal }]);
const first = (runners: Record<string, Promise<unknown>>) =>
  Promise.race(Object.entries(runners).map(([name, runner]) => runner.then(() => name)));

/** Starts a job, lets it run for one simulated second, and then runs the script. */
function withJob(handler, script) {
  return inSimulatedTime(async ({ world, start }) => {
    const type = defineJob("waiter").run((job) => handler(job, world));
    const open = (runJobs: boolean) => start(() => ({ types: [Light], jobs: [type], runJobs }));
    const [{ host }, { mesh }] = [open(true), open(false)];
    const light = mesh.node(Light, "default/light");
    await light.create({ colour: "green" });
    await light.update(() => ({ colour: "red" }));
    const handle = await mesh.jobs.enqueue(type);
    await world.pause(1_000);
    async function whileDown(happen: () => Promise<unknown>) {
      await host.close();
      await happen();
      open(true);
    }
    async function show(...colours: string[]) {
      for (const colour of colours) await light.update(() => ({ colour }));
    }
    await script({ world, handle, whileDown, show });
  });
}

describe("a wait on a node", () => {
  const awaiting = (job) => job.waitForAny("go", [shows("green"), shows("amber")], { timeoutMs: 60_000 });

  test("ends on the first matching state, even if the node changed again before any host checked", () =>
    withJob(awaiting, async ({ handle, whileDown, show }) => {
      await whileDown(() => show("amber", "green", "red"));
      expect(await handle.result()).toEqual({ index: 1 });
    }));

  test("ignores states from before it began or after its deadline", () =>
    withJob(awaiting, async ({ world, handle, whileDown, show }) => {
      await whileDown(() => world.pause(70_000).then(() => show("green")));
      expect(await handle.result()).toBeNull();
    }));

  test("ends on a state that comes and goes while a step keeps the job running", () =>
    withJob(
      (job, world) => first({ step: job.step("slow", () => world.pause(9_000)), wait: awaiting(job) }),
      async ({ handle, show }) => {
        await show("green", "red");
        expect(await handle.result()).toBe("wait");
      },
    ));
});

describe("a race", () => {
  test("keeps its winner when the loser ends later", () =>
    withJob(
      async (job) => [await first({ a: signal(job, "a"), b: signal(job, "b") }), await signal(job, "c")][0],
      async ({ world, handle }) => {
        for (const name of ["b", "a", "c"]) await handle.signal(name).then(() => world.pause(1_000));
        expect(await handle.result()).toBe("b");
      },
    ));

  test("is won by the earlier deadline when both pass while no host runs", () =>
    withJob(
      (job) => first({ long: job.sleep("long", 9_000), short: job.sleep("short", 5_000) }),
      async ({ world, handle, whileDown }) => {
        await whileDown(() => world.pause(20_000));
        expect(await handle.result()).toBe("short");
      },
    ));

  test("can be won by a signal while a step is still running", () =>
    withJob(
      (job, world) => first({ step: job.step("slow", () => world.pause(9_000)), stop: signal(job, "stop") }),
      async ({ handle }) => {
        await handle.signal("stop");
        expect(await handle.result()).toBe("stop");
      },
    ));

  test("that is repeated in rounds delivers a signal to the current round", () =>
    withJob(
      async (job) => {
        for (let round = 1; ; round++) {
          const runners = { paid: signal(job, `paid ${round}`, "paid"), late: job.sleep(`late ${round}`, 10_000) };
          if ((await first(runners)) === "paid") return round;
        }
      },
      async ({ world, handle }) => {
        await world.pause(25_000);
        await handle.signal("paid");
        expect(await handle.result()).toBe(3);
      },
    ));
});
