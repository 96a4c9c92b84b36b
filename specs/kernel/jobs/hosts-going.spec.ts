import { z } from "zod";
import { hasEnded } from "../../../domain/kernel/job/job.ts";
import { defineJob } from "../../../services/kernel/jobs/definition.ts";
import { range } from "../../support/scratch.ts";
import { inSimulatedTime } from "./simulated.ts";

describe("a planned stop", () => {
  /** Stops a host one second into a job. Returns how long that took, and what the job did on this host and the next. */
  async function stopDuring({ world, start }, handler, meanwhile = async (_handle) => {}) {
    const notes: string[] = [];
    const open = () =>
      start((machine) => {
        const work = (job, name: string, ms: number) =>
          job.step(name, async ({ signal }) => {
            notes.push(name);
            const aborted = new Promise((resolve) => signal.addEventListener("abort", () => resolve("aborted")));
            return Promise.race([machine.pause(ms).then(() => "whole"), aborted]);
          });
        return { jobs: [defineJob("job").run((job) => handler(job, work))] };
      });
    const { host, mesh, options } = open();
    const handle = await mesh.jobs.enqueue(options.jobs[0]);
    await world.pause(1_000);
    const sinceMs = world.nowMs;
    await Promise.all([host.close(), meanwhile(handle)]);
    const seconds = Math.round((world.nowMs - sinceMs) / 1_000);
    notes.push("restart");
    const again = open().mesh.jobs.at(handle.path);
    const result = await again.result().catch(({ code }) => code);
    return { seconds, notes, result, attempt: (await again.get()).attempt };
  }

  test("lets concurrent steps finish, and starts no others", () =>
    inSimulatedTime(async (site) => {
      const handler = (job, work) =>
        Promise.all([work(job, "long", 19_000), work(job, "short", 3_000).then(() => work(job, "next", 19_000))]);
      expect(await stopDuring(site, handler)).toEqual({
        seconds: 18,
        notes: ["long", "short", "restart", "next"],
        result: ["whole", "whole"],
        attempt: 1,
      });
    }));

  test("lets a step run the nested steps that it needs to finish", () =>
    inSimulatedTime(async (site) => {
      const handler = (job, work) => job.step("outer", () => work(job, "a", 3_000).then(() => work(job, "b", 3_000)));
      expect(await stopDuring(site, handler)).toMatchObject({ seconds: 5, notes: ["a", "b", "restart"] });
    }));

  test("aborts a step after 20 seconds, and ignores what it returns afterwards", () =>
    inSimulatedTime(async (site) => {
      expect(await stopDuring(site, (job, work) => work(job, "endless", 60_000))).toEqual({
        seconds: 20,
        notes: ["endless", "restart", "endless"],
        result: "whole",
        attempt: 1,
      });
    }));

  test("does not wait for a job that is cancelled meanwhile", () =>
    inSimulatedTime(async (site) => {
      const handler = (job, work) => work(job, "endless", 60_000);
      const stopped = await stopDuring(site, handler, (handle) => handle.cancel());
      expect(stopped).toMatchObject({ seconds: 0, result: "JobFailed" });
    }));
});

describe("a job that kills its host", () => {
  /** Restarts the host whenever it dies, while a client enqueues these jobs. Returns how each job ended. */
  async function supervise({ world, start }, plan: readonly { type: string; ms: number; afterMs?: number }[]) {
    let lives = 0;
    const [running, crowds] = [new Set<string>(), []];
    const optionsFor = (machine) => ({
      jobs: [
        defineJob("poison")
          .input(z.number())
          .run(async (_, ms) => {
            await machine.pause(ms);
            machine.kill();
            running.clear();
            world.after(1_000, revive);
            await machine.pause(0);
          }),
        defineJob("healthy")
          .input(z.number())
          .retries({ attemptsMax: 1 })
          .run(async ({ path }, ms) => {
            running.add(path);
            await machine.pause(ms);
            crowds.push(running.size);
            running.delete(path);
          }),
      ],
    });
    const revive = () => ++lives && start(optionsFor);
    const { mesh } = start((machine) => ({ ...optionsFor(machine), runJobs: false }));
    world.after(1_000, revive);
    const endings = plan.map(async ({ type, ms, afterMs = 0 }) => {
      await world.pause(afterMs);
      const handle = await mesh.jobs.enqueueNamed(type, ms);
      await handle.result().catch(() => {});
      const job = await handle.get();
      return hasEnded(job) && `${type} ${job.failure?.code ?? job.status} in attempt ${job.attempt}`;
    });
    return { endings: [...new Set(await Promise.all(endings))].sort(), lives, crowds };
  }

  const healthy = (count: number, ms: number, everyMs = 0) =>
    range(count).map((n) => ({ type: "healthy", ms, afterMs: n * everyMs }));
  const poison = (ms: number, afterMs = 0) => ({ type: "poison", ms, afterMs });
  const ENDINGS = ["healthy succeeded in attempt 1", "poison HostLost in attempt 5"];

  test.each([
    ["among jobs that are enqueued together", [...healthy(10, 3_000), poison(300), ...healthy(10, 3_000)]],
    ["if several jobs kill hosts", [poison(300), ...healthy(10, 3_000), poison(900), poison(100, 5_000)]],
    ["while other jobs keep arriving", [poison(300), ...healthy(100, 3_000, 500)]],
    [
      "if it is slow, and the other jobs are slower",
      [poison(300_000), ...healthy(5, 3_000_000), ...healthy(20, 400_000, 100_000)],
    ],
  ])("uses up only its own attempts, %s", (_, plan) =>
    inSimulatedTime(async (site) => expect((await supervise(site, plan)).endings).toEqual(ENDINGS)),
  );

  test("crashes two or three more hosts than it has attempts, after which other jobs run together again", () =>
    inSimulatedTime(async (site) => {
      const { lives, crowds } = await supervise(site, [poison(300), ...healthy(20, 3_000)]);
      // The third host is lost if another suspect happens to run first, which clears the other suspects to run with it.
      expect([1 + 2 + 5, 1 + 3 + 5]).toContain(lives);
      expect(Math.max(...crowds)).toBeGreaterThan(1);
    }));
});
