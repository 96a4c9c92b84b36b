// Real hosts run a program in simulated time, and are stopped or killed at random moments.
import { z } from "zod";
import { hasEnded } from "../../../domain/kernel/job/job.ts";
import { defineNodeType } from "../../../domain/kernel/node/node-type.ts";
import { simulatedSite } from "../../kernel/jobs/simulated.ts";
import { defineJobs, endingOf, StepRecorder } from "./handlers.ts";
import type { Program } from "./programs.ts";

export type Disruption = "nothing" | "stops" | "stops and crashes";

const Lamp = defineNodeType("Lamp", z.object({ isOn: z.boolean() }));
const DISTURBANCES_MAX = 20;
const POLL_INTERVAL_MS = 500;
const RUN_MS_MAX = 900_000;

export async function play(program: Program, seed: number, disruption: Disruption) {
  const site = simulatedSite(seed);
  const { world, warnings } = site;
  const recorder = new StepRecorder();
  const start = (runJobs: boolean) =>
    site.start((machine) => ({ types: [Lamp], jobs: defineJobs(program, recorder, machine), runJobs }));

  let job;
  const isOver = () => job !== undefined && hasEnded(job);

  async function keepHostUp(): Promise<void> {
    for (let left = disruption === "nothing" ? 0 : DISTURBANCES_MAX; ; left--) {
      const { host, machine } = start(true);
      await host.processes.registered;
      await world.pause(world.chance(0.5) ? world.between(0, 400) : world.spanMs(10_000));
      if (left === 0 || isOver()) return;
      const crashes = disruption === "stops and crashes" && world.chance(0.5);
      if (!crashes) await host.close();
      machine.kill();
      recorder.hostEnded(crashes);
      // Wait long enough for the last writes of a dead host to be stored.
      await world.pause(100 + world.spanMs(5_000));
    }
  }

  /** Sends what the job waits for, and retries the failed children that it has acted on. */
  async function attend(): Promise<void> {
    const { mesh } = start(false);
    const handle = await mesh.jobs.enqueueNamed("main");
    const served = new Set<string>();
    const isNew = (name: string) => served.size < served.add(name).size;
    for (job = await handle.get(); !isOver(); job = await handle.get()) {
      for (const { name, any } of job.waits ?? []) {
        if (!name.startsWith("wait") || !isNew(name)) continue;
        if ("signal" in any[0]) await handle.signal(name);
        else await flash(mesh.node(Lamp, any[0].node));
      }
      for (const id of recorder.retriable) if (isNew(id)) await mesh.jobs.at(recorder.failedChildren.get(id)).retry();
      await world.pause(POLL_INTERVAL_MS);
    }
  }

  const actors = Promise.all([keepHostUp(), attend()]).catch((error) => warnings.push(`${error.stack}`));
  if (await world.comesToRest(RUN_MS_MAX, 500_000)) await actors;
  const ending = job.status === "failed" ? endingOf(job.failure) : (job.result ?? `still ${job.status}`);
  return { ending, effects: recorder.effects.sort(), attempts: job.attempt, choices: recorder.choices, warnings };
}

async function flash(lamp): Promise<void> {
  await lamp.create({ isOn: false });
  await lamp.update(() => ({ isOn: true }));
  await lamp.update(() => ({ isOn: false }));
}
