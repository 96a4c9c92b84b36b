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
    : ["The history failed verification.", ...problems.map((problem) => `  ${problem}`)].join("\n");

const describeTransfer =
  (done: string) =>
  ({ events, digest }: Transfer): string =>
    `${done} ${counted(events, "event")}.\nDigest: ${digest}`;

export const auditCommands: Commands = (program, perform) => {
  program
    .command("rebuild")
    .description("drop the read models, and rebuild them from the event log")
    .action(() =>
      perform({
        access: "reads",
        async run(session) {
          await session.local().rebuild();
          await show(session, { ok: true }, () => "The read models have been rebuilt from the log.");
        },
      }),
    );

  const audit = program.command("audit").description("inspect, verify, export and import the event log");
  audit
    .command("verify")
    .description("check that no event has been changed, and print the log's digest")
    .option("--digest <earlier>", "also check that the events covered by this earlier digest are unchanged")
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
    .argument("<node>", "the node's path")
    .addOption(new Option("--revision <n>", "show the node at this revision").argParser(wholeNumber).conflicts("time"))
    .option("--time <iso>", "show the node at this time, such as 2026-03-01T09:30:00Z")
    .action((node: string, { revision, time }: { revision?: number; time?: string }) =>
      perform({
        access: "reads",
        async run(session) {
          const moment = revision === undefined ? time && { time } : { revision };
          if (!moment)
            throw new HeddleError("InvalidArgument", "Pass --revision or --time to choose which state to show.");
          await show(session, await session.mesh.audit.stateAt(node, moment), (state) =>
            state ? JSON.stringify(state, null, 2) : "The node did not exist at that point.",
          );
        },
      }),
    );

  audit
    .command("why")
    .description("show an event and its chain of causes, back to the original request")
    .argument("<node>", "the node's path")
    .option("--revision <n>", "the revision of the event to explain (default: the latest)", wholeNumber)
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
          await showEach(session, causes, describeEvent, "The node has no events.");
          if (isWithheld) await session.terminal.complain("The chain continues at a node that you may not read.");
        },
      }),
    );

  audit
    .command("export")
    .description("write the whole event log to a JSON Lines file")
    .argument("<file>", "the file to write")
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
    .description("load an export into an empty event log")
    .argument("<file>", "a file that heddle audit export has written")
    .action((file: string) =>
      perform(
        writing(
          (session) => session.local().importLog(resolve(session.workingFolder, file)),
          describeTransfer("Imported"),
        ),
      ),
    );
};
