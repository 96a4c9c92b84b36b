import type { Command } from "commander";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { JsonObject } from "../../../domain/kernel/json.ts";
import { oneLine } from "../../../domain/kernel/wording.ts";
import type { Approval } from "../../../domain/workflow/approval/approval.ts";
import { PAGE_ITEMS_MAX } from "../../../projections/kernel/page.ts";
import type { ApprovalView } from "../../../services/workflow/approvals/approvals.ts";
import type { InboxAction, InboxItem } from "../../../services/workflow/inbox/inbox.ts";
import { paging, writing } from "../../cli/answers.ts";
import { show } from "../../cli/format.ts";
import { type Commands, meshAs, type Task } from "../../cli/task.ts";
import type { MeshApi } from "../../client/mesh-api.ts";

type As = Readonly<{ as?: string }>;

const COMMAND_FOR: Readonly<Record<InboxAction, string>> = {
  answer: "answer",
  pick: "pick",
  sign: "approve",
  reject: "reject",
  retry: "jobs retry",
  dismiss: "dismiss",
};

/** Marks every line of someone else's text, so that none can pass for Heddle's own. */
const quoted = (text: string): string => text.replace(/^/gm, "  | ");

const fact = (label: string, value: string | undefined): string[] =>
  value ? [`  ${label.padEnd(11)}${oneLine(value)}`] : [];

const approvalLines = (approval: Approval): string[] => [
  quoted(approval.preview),
  ...fact("activity", `${approval.activity}, requested by ${approval.requester}`),
  ...fact("approvers", approval.approvers.join(", ")),
  ...fact("signed", `${approval.signatures.length} of ${approval.signaturesNeeded}`),
  ...fact("hash", approval.hash),
  ...fact("note", approval.reason),
];

function itemLines(item: InboxItem): string[] {
  if (item.kind === "approval") return approvalLines(item);
  if (item.kind === "flag") return [quoted(item.message)];
  const { $schema: _, ...shape } = item.schema;
  const deadline = item.deadlineMs === undefined ? undefined : new Date(item.deadlineMs).toISOString();
  return [
    quoted(item.question),
    ...fact("job", item.job),
    ...fact("answer", item.isWithheld ? undefined : JSON.stringify(shape)),
    ...fact("until", deadline),
    ...fact("declined", item.fault),
  ];
}

const describeItem = (item: InboxItem): string =>
  [
    `${item.kind === "flag" ? item.trouble : item.kind}  ${item.path}`,
    ...itemLines(item),
    ...fact("you can", item.offers.map((action) => `heddle ${COMMAND_FOR[action]}`).join(", ")),
  ].join("\n");

const describeApproval = (approval: ApprovalView): string =>
  [
    `${approval.status}  ${approval.path}`,
    ...approvalLines(approval),
    ...fact("candidates", approval.candidates.join(", ")),
  ].join("\n");

/** Text that fits as it is stays text, so that an account number keeps its leading zeros. Anything else is JSON. */
async function answerIn(text: string, schema: JsonObject): Promise<unknown> {
  const { answerFault } = await import("../../../domain/workflow/question/question.ts");
  if (schema.type === "string" || !answerFault(schema, text)) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

async function approve(mesh: MeshApi, path: string, { hash, proof }: { hash?: string; proof?: string }) {
  const current = await mesh.approvals.get(path);
  // Until a proposal has been revised, its path alone says what is being signed.
  if (hash === undefined && current.isRevised) {
    throw new HeddleError("Conflict", `${path} has changed. Read it in heddle inbox, and pass its --hash.`);
  }
  if (proof !== undefined) await mesh.approvals.reauthenticate(path, hash ?? current.hash, proof);
  return mesh.approvals.sign(path, hash ?? current.hash);
}

const personal = (program: Command, usage: string, description: string): Command =>
  program
    .command(usage)
    .description(description)
    .option("--as <user>", "act as this user, for whoever has the data folder");

function approvalCommands(program: Command, perform: (task: Task) => void): void {
  const decide = ({ as }: As, act: (mesh: MeshApi) => Promise<ApprovalView>) =>
    perform(writing((session) => act(meshAs(session, as)), describeApproval));
  personal(
    program,
    "pick <approval> [users...]",
    "pick who approves your request, or with no users, see the candidates",
  ).action((path: string, users: string[], options: As) =>
    decide(options, ({ approvals }) => (users.length > 0 ? approvals.pick(path, users) : approvals.get(path))),
  );
  personal(program, "approve <approval>", "sign a governed activity")
    .option("--hash <hash>", "sign only if this is still its hash")
    .option("--proof <code>", "for an activity that needs re-authentication")
    .action((path: string, options: As & { hash?: string; proof?: string }) =>
      decide(options, (mesh) => approve(mesh, path, options)),
    );
  personal(program, "reject <approval> [reason]", "turn a governed activity down, or withdraw your request").action(
    (path: string, reason: string | undefined, options: As) =>
      decide(options, ({ approvals }) => approvals.reject(path, reason)),
  );
}

export const inboxCommands: Commands = (program, perform) => {
  personal(program, "inbox", "list the questions, approvals and failed jobs that wait for you").action(({ as }: As) =>
    perform(
      paging(
        (session, after) => meshAs(session, as).inbox.list({ after, limit: PAGE_ITEMS_MAX }),
        describeItem,
        "Nothing waits for you.",
      ),
    ),
  );
  personal(program, "answer <question> <answer>", "answer a job's question, in text or JSON").action(
    (path: string, text: string, { as }: As) =>
      perform({
        access: "writes",
        async run(session) {
          const { inbox } = meshAs(session, as);
          const { schema, job } = await inbox.question(path);
          const answer = await answerIn(text, schema);
          await inbox.answer(path, answer);
          await show(session, { path, job, answer }, () => `Answered. ${job} goes on when a host runs its job type.`);
        },
      }),
  );
  approvalCommands(program, perform);
  personal(program, "dismiss <node>", "take a flagged job out of your inbox").action((path: string, { as }: As) =>
    perform({
      access: "writes",
      async run(session) {
        await meshAs(session, as).inbox.dismiss(path);
        await show(session, { path }, () => `Dismissed ${path}.`);
      },
    }),
  );
};
