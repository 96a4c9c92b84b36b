import { everyItem, PAGE_ITEMS_MAX } from "../../../projections/page.ts";
import type { HistoryEntry } from "../../../services/audit/audit.ts";
import type { Verification } from "../../../services/audit/verify.ts";
import { counted, show, showEach } from "../format.ts";
import type { Commands } from "../task.ts";

function describeEntry({ revision, at, type, actor, onBehalfOf, data }: HistoryEntry): string {
  const who = onBehalfOf ? `${actor} for ${onBehalfOf}` : actor;
  return `${String(revision).padStart(4)}  ${at}  ${type}  by ${who}\n      ${JSON.stringify(data)}`;
}

const describeVerification = ({ ok, events, digest, problems }: Verification): string =>
  ok
    ? `The history is intact: ${counted(events, "event")}.\nDigest: ${digest}`
    : ["The history does not verify.", ...problems.map((problem) => `  ${problem}`)].join("\n");

export const auditCommands: Commands = (program, perform) => {
  program
    .command("history")
    .description("show a node's events, oldest first")
    .argument("<node>")
    .action((node: string) =>
      perform({
        access: "reads",
        run: (session) =>
          showEach(
            session,
            everyItem((after) => session.mesh.audit.history(node, { after, limit: PAGE_ITEMS_MAX })),
            describeEntry,
            "It has no events.",
          ),
      }),
    );

  program
    .command("rebuild")
    .description("drop the read models, and replay the log into them")
    .action(() =>
      perform({
        access: "reads",
        async run(session) {
          await session.mesh.rebuild();
          await show(session, { ok: true }, () => "The read models have been rebuilt from the log.");
        },
      }),
    );

  const audit = program.command("audit").description("check the history");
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
};
