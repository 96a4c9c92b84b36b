import { resolve } from "node:path";
import { Option } from "commander";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { counted } from "../../../domain/kernel/wording.ts";
import { everyItem } from "../../../projections/kernel/page.ts";
import type { Transfer } from "../../../services/kernel/audit/export.ts";
import type { Verification } from "../../../services/kernel/audit/verify.ts";
import { describeEvent } from "../../../services/kernel/audit/wording.ts";
import { reading, writing } from "../../cli/answers.ts";
import { wholeNumber } from "../../cli/arguments.ts";
import { show, showEach } from "../../cli/format.ts";
import type { Commands } from "../../cli/task.ts";

const describeVerification = ({ ok, events, digest, problems }: Verification): string =>
  ok
    ? `The history is intact: ${counted(events, "event")}.\nDigest: ${digest}`
    : ["The history does not verify.", ...problems.map((problem) => `  ${problem}`)].join("\n");

const describeTransfer =
  (done: string) =>
  ({ events, digest }: Transfer): string =>
    `${done} ${counted(events, "event")}.\nDigest: ${digest}`;

export const auditCommands: Commands = (program, perform) => {
  program
    .command("rebuild")
    .description("drop the read models, and replay the log into them")
    .action(() =>
      perform({
        access: "reads",
        async run(session) {
          await session.local().rebuild();
          await show(session, { ok: true }, () => "The read models have been rebuilt from the log.");
        },
      }),
    );

  const audit = program.command("audit").description("question, check, export and import the history");
  audit
    .command("verify")
    .description("check that no event has been changed, and print the log's digest")
    .option("--digest <earlier>", "also check that the log still starts with what this digest covers")
    .action(({ digest }: { digest?: string }) =>
      perform({
        access: "reads",
        async run(session) {
          const verification = await session.mesh.audit.verify(digest);
          await show(session, verification, describeVerification);
          return verification.ok;
        },
      }),
    );

  audit
    .command("state")
    .description("show a node as it was at a revision or a time")
    .argument("<node>")
    .addOption(new Option("--revision <n>", "after this event").argParser(wholeNumber).conflicts("time"))
    .option("--time <iso>", "at this time, such as 2026-03-01T09:30:00Z")
    .action((node: string, { revision, time }: { revision?: number; time?: string }) =>
      perform({
        access: "reads",
        async run(session) {
          const moment = revision === undefined ? time && { time } : { revision };
          if (!moment) throw new HeddleError("InvalidArgument", "Say when, with --revision or --time.");
          await show(session, await session.mesh.audit.stateAt(node, moment), (state) =>
            state ? JSON.stringify(state, null, 2) : "It did not exist then.",
          );
        },
      }),
    );

  audit
    .command("why")
    .description("show an event, its cause, and so on back to the request that began it")
    .argument("<node>")
    .option("--revision <n>", "the event to explain (default: the latest)", wholeNumber)
    .action((node: string, { revision }: { revision?: number }) =>
      perform({
        access: "reads",
        async run(session) {
          let isWithheld = false;
          const causes = everyItem(async (after) => {
            const page = await session.mesh.audit.why(node, { revision, after });
            isWithheld = page.isWithheld;
            return page;
          });
          await showEach(session, causes, describeEvent, "It has no events.");
          if (isWithheld) await session.terminal.complain("The chain goes on, to a node that you may not read.");
        },
      }),
    );

  audit
    .command("export")
    .description("write the whole log to a JSON Lines file")
    .argument("<file>")
    .action((file: string) =>
      perform(
        reading(
          (session) => session.local().exportLog(resolve(session.workingFolder, file)),
          describeTransfer("Exported"),
        ),
      ),
    );

  audit
    .command("import")
    .description("fill an empty log from an export")
    .argument("<file>")
    .action((file: string) =>
      perform(
        writing(
          (session) => session.local().importLog(resolve(session.workingFolder, file)),
          describeTransfer("Imported"),
        ),
      ),
    );
};
