import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Mesh } from "../../../services/kernel/mesh.ts";
import type { ApprovalView } from "../../../services/workflow/approvals/approvals.ts";
import { describeApproval } from "../../../services/workflow/approvals/describe.ts";
import { writing } from "../../cli/answers.ts";
import { AS_OPTION, type Commands, meshAs } from "../../cli/task.ts";

type Flags = Readonly<{ as?: string; hash?: string; proof?: string }>;

async function approve(mesh: Mesh, path: string, { hash, proof }: Flags) {
  const current = await mesh.approvals.get(path);
  // An unrevised proposal has only one version, so its path is enough to identify what is signed.
  if (hash === undefined && current.isRevised) {
    throw new HeddleError(
      "Conflict",
      `${path} has changed since it was requested. Review it with heddle inbox, then approve it with --hash.`,
    );
  }
  if (proof !== undefined) await mesh.approvals.reauthenticate(path, hash ?? current.hash, proof);
  return mesh.approvals.sign(path, hash ?? current.hash);
}

export const approvalCommands: Commands = (program, perform) => {
  const decide = ({ as }: Flags, act: (mesh: Mesh) => Promise<ApprovalView>) =>
    perform(writing((session) => act(meshAs(session, as)), describeApproval));
  program
    .command("pick")
    .argument("<approval>", "the approval's path")
    .argument("[users...]", "the users to ask; omit them to list the candidates")
    .description("choose who is asked to approve your request")
    .option(...AS_OPTION)
    .action((path: string, users: string[], flags: Flags) =>
      decide(flags, ({ approvals }) => (users.length > 0 ? approvals.pick(path, users) : approvals.get(path))),
    );
  program
    .command("approve")
    .argument("<approval>", "the approval's path")
    .description("sign an approval, so that its governed activity can run")
    .option(...AS_OPTION)
    .option("--hash <hash>", "sign only if the approval still has this hash")
    .option("--proof <code>", "proof of your identity, for an activity that needs re-authentication")
    .action((path: string, flags: Flags) => decide(flags, (mesh) => approve(mesh, path, flags)));
};
