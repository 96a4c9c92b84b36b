import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Mesh } from "../../../services/kernel/mesh.ts";
import type { ApprovalView } from "../../../services/workflow/approvals/approvals.ts";
import { describeApproval } from "../../../services/workflow/approvals/describe.ts";
import { writing } from "../../cli/answers.ts";
import { AS_OPTION, type Commands, meshAs } from "../../cli/task.ts";

type Flags = Readonly<{ as?: string; hash?: string; proof?: string }>;

async function approve(mesh: Mesh, path: string, { hash, proof }: Flags) {
  const current = await mesh.approvals.get(path);
  // Until a proposal has been revised, its path alone says what is being signed.
  if (hash === undefined && current.isRevised) {
    throw new HeddleError("Conflict", `${path} has changed. Read it in heddle inbox, and pass its --hash.`);
  }
  if (proof !== undefined) await mesh.approvals.reauthenticate(path, hash ?? current.hash, proof);
  return mesh.approvals.sign(path, hash ?? current.hash);
}

export const approvalCommands: Commands = (program, perform) => {
  const decide = ({ as }: Flags, act: (mesh: Mesh) => Promise<ApprovalView>) =>
    perform(writing((session) => act(meshAs(session, as)), describeApproval));
  program
    .command("pick <approval> [users...]")
    .description("pick who approves your request, or with no users, see the candidates")
    .option(...AS_OPTION)
    .action((path: string, users: string[], flags: Flags) =>
      decide(flags, ({ approvals }) => (users.length > 0 ? approvals.pick(path, users) : approvals.get(path))),
    );
  program
    .command("approve <approval>")
    .description("sign a governed activity")
    .option(...AS_OPTION)
    .option("--hash <hash>", "sign only if this is still its hash")
    .option("--proof <code>", "for an activity that needs re-authentication")
    .action((path: string, flags: Flags) => decide(flags, (mesh) => approve(mesh, path, flags)));
};
