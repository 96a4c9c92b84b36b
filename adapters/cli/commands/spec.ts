import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { SPEC_RUN_JOB } from "../../../services/spec-kit/job-type.ts";
import { show } from "../format.ts";
import type { Commands, Session } from "../task.ts";
import { jobIn } from "./jobs.ts";

async function run(
  session: Session,
  nameOrFile: string,
  { junit, module = process.env.HEDDLE_MODULE }: { junit?: string; module?: string },
) {
  const { terminal, workingFolder } = session;
  const mesh = session.local();
  const { readScenario } = await import("../../spec-kit/scenario-file.ts");
  const { asJUnit, asTable } = await import("../../spec-kit/reports.ts");
  const { runSpec } = await import("../../../services/spec-kit/run.ts");
  const scenario = {
    ...(module && { module: resolve(workingFolder, module) }),
    ...readScenario(nameOrFile, workingFolder),
  };
  const { path, rows } = await runSpec(mesh, scenario, ({ done }) =>
    terminal.progress({ label: "Playing", done, total: scenario.steps.length, unit: "steps" }),
  );
  await show(session, rows, () => `${asTable(rows)} The run is ${path}.`);
  if (junit !== undefined) await writeFile(resolve(workingFolder, junit), asJUnit(scenario.name, rows));
  return rows.every(({ status }) => status === "passed");
}

export const specCommands: Commands = (program, perform) => {
  const spec = program.command("spec").description("play scenarios against a throwaway Heddle");
  spec
    .command("run")
    .description("play a scenario, and print one row for each step")
    .argument("<scenario>", "complex-flows, or a JSONC file")
    .option("--junit <file>", "also write the rows as JUnit XML")
    .action((scenario: string, _, command) =>
      perform({
        access: "runs jobs",
        onlyJobType: SPEC_RUN_JOB,
        run: (session) => run(session, scenario, command.optsWithGlobals()),
      }),
    );
  spec
    .command("record <job>")
    .description("print a job's history as a scenario")
    .action((job: string) =>
      perform({
        access: "reads",
        async run(session) {
          const { recordJob } = await import("../../spec-kit/record.ts");
          const scenario = await recordJob(session.local(), jobIn(session, job).path);
          await session.terminal.print(`${JSON.stringify(scenario, null, 2)}\n`);
        },
      }),
    );
};
