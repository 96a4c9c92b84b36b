import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { Row } from "../../../domain/extensions/spec-kit/scenario.ts";
import { SPEC_RUN_JOB } from "../../../services/extensions/spec-kit/job-type.ts";
import { packAt } from "../../documents/public.ts";
import { type Commands, type Session, show } from "../../kernel/public.ts";

async function run(
  session: Session,
  nameOrFile: string,
  { junit, pack, module = process.env.HEDDLE_MODULE }: { junit?: string; pack?: string; module?: string },
) {
  const { terminal, workingFolder } = session;
  const mesh = session.local();
  const { readScenario, withPacks } = await import("./scenario-file.ts");
  const { asJUnit, asTable } = await import("./reports.ts");
  const { runSpec } = await import("../../../services/extensions/spec-kit/run.ts");
  const scenario = {
    ...(module && { module: resolve(workingFolder, module) }),
    ...readScenario(nameOrFile, workingFolder),
  };
  const plays = withPacks(scenario, pack && packAt(pack, workingFolder));
  const total = plays.length * scenario.steps.length;
  const rows: Row[] = [];
  const tables: string[] = [];
  for (const play of plays) {
    const played = await runSpec(mesh, play, ({ done }) =>
      terminal.progress({ label: "Playing", done: rows.length + done, total, unit: "steps" }),
    );
    rows.push(...played.rows);
    tables.push(`${asTable(played.rows)} The run is ${played.path}.`);
  }
  await show(session, rows, () => tables.join("\n\n"));
  if (junit !== undefined) await writeFile(resolve(workingFolder, junit), asJUnit(scenario.name, rows));
  return rows.every(({ status }) => status === "passed");
}

export const specCommands: Commands = (program, perform) => {
  const spec = program.command("spec").description("run test scenarios against a temporary host, and record new ones");
  spec
    .command("run")
    .description("run a scenario, and print the result of each step")
    .argument("<scenario>", "a built-in scenario (complex-flows, ingestion or bug-fix), or a JSONC file")
    .option("--pack <name|folder>", "the pack whose corpus is ingested (default: every built-in pack)")
    .option("--junit <file>", "also write the results to this file as JUnit XML")
    .action((scenario: string, _, command) =>
      perform({
        access: "runs jobs",
        onlyJobType: SPEC_RUN_JOB,
        run: (session) => run(session, scenario, command.optsWithGlobals()),
      }),
    );
  spec
    .command("record")
    .argument("<job>", "the job's path")
    .description("print a job's history as a scenario")
    .action((job: string) =>
      perform({
        access: "reads",
        async run(session) {
          const { jobNamed, recordJob } = await import("./record.ts");
          const scenario = await recordJob(session.local(), session.mesh.jobs.at(jobNamed(job)).path);
          await session.terminal.print(`${JSON.stringify(scenario, null, 2)}\n`);
        },
      }),
    );
};
