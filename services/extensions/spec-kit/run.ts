import { filter, firstValueFrom, tap } from "rxjs";
import {
  type Call,
  type Row,
  type Scenario,
  SpecRun,
  scenarioSchema,
} from "../../../domain/extensions/spec-kit/scenario.ts";
import {
  ADMIN_PARTITION,
  defineJob,
  hasEnded,
  idOf,
  type JobContext,
  type JobDefinition,
  lacks,
  type Mesh,
  type Progress,
} from "../../kernel/public.ts";
import { SPEC_RUN_JOB } from "./job-type.ts";
import { play } from "./play.ts";
import type { Stage } from "./stage.ts";

const runPathOf = (job: string): string => `${ADMIN_PARTITION}/_SpecRun/${idOf(job)}`;

async function writeRows(mesh: Mesh, job: string, { name }: Scenario, rows: readonly Row[]): Promise<void> {
  const run = mesh.node(SpecRun, runPathOf(job));
  const content = { scenario: name, job, rows: [...rows] };
  await ((await run.get()) ? run.update(() => content) : run.create(content));
}

/** The one check that is about the run itself, rather than the system under test. */
async function expectRouted(job: JobContext, { requires }: Scenario): Promise<void> {
  const { routing } = await job.mesh.jobs.at(job.path).get();
  if (!routing || !("platform" in routing)) throw new Error(`${job.path} has no routing stamp.`);
  const lacking = lacks(routing, requires);
  if (lacking.length > 0) throw new Error(`It was routed to ${routing.name}, which lacks ${lacking.join(", ")}.`);
}

const specRun = defineJob(SPEC_RUN_JOB).input(scenarioSchema).retries({ attemptsMax: 2 });

/** The system under test is discarded when its run ends, so an interrupted run starts over. */
export const specRunJob = (openStage: (scenario: Scenario) => Promise<Stage>): JobDefinition =>
  specRun.requires({}).run(async (job, scenario) => {
    const stage = await openStage(scenario);
    job.signal.addEventListener("abort", () => stage.close().catch(() => {})); // The close below reports a failure.
    const perform = (call: Call) => (call.expect === "routed" ? expectRouted(job, scenario) : stage.perform(call));
    try {
      await play(scenario, perform, (rows) => {
        job.signal.throwIfAborted();
        job.progress({ done: rows.length, total: scenario.steps.length });
        return writeRows(job.mesh, job.path, scenario, rows);
      });
    } finally {
      await stage.close();
    }
  });

/** Enqueues a run in the admin partition, and waits for its rows. If no host meets its requirements, no step passes. */
export async function runSpec(mesh: Mesh, scenario: Scenario, onProgress: (progress: Progress) => void) {
  const placed = specRun.requires(scenario.requires).runElsewhere();
  const job = await mesh.jobs.enqueue(placed, scenario, { partition: ADMIN_PARTITION });
  const { lacks: lacking } = await firstValueFrom(
    job.changes$.pipe(
      tap(({ progress }) => progress && onProgress(progress)),
      filter((state) => hasEnded(state) || state.lacks !== undefined),
    ),
  );
  if (lacking) {
    await job.cancel();
    const fail = () => Promise.reject(new Error(`No instance has ${lacking.join(", ")}.`));
    await writeRows(mesh, job.path, scenario, await play(scenario, fail));
  } else await job.result();
  const path = runPathOf(job.path);
  return { path, rows: (await mesh.node(SpecRun, path).get())?.content.rows ?? [] };
}
