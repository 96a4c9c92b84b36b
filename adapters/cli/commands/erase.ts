import type { Approval } from "../../../domain/approval/approval.ts";
import type { Erased } from "../../../services/documents/erasure.ts";
import { counted, show } from "../format.ts";
import type { Session } from "../task.ts";

const describe = ({ erased, awaiting }: Erased): string =>
  [`Erased ${counted(erased.length, "document")}.`, ...awaiting.map((what) => `  Traces remain until ${what}.`)].join(
    "\n",
  );

export async function eraseDocument(
  session: Session,
  name: string,
  flags: { approver?: string[]; yes?: boolean },
): Promise<boolean> {
  const { mesh, terminal } = session;
  const request = await mesh.documents.requestErasure(name, { approvers: flags.approver });
  if (!flags.yes) {
    await show(
      session,
      request,
      ({ preview, path }) => `${preview}\n\nNothing is erased until ${path} is approved. See heddle approve --help.`,
    );
    return true;
  }
  await mesh.approvals.sign(request.path, request.hash);
  const { filter, firstValueFrom, map } = await import("rxjs");
  const { status, result, reason } = await firstValueFrom(
    mesh.node(request.path).changes$.pipe(
      map((node) => node?.content as Approval),
      filter((approval) => approval.status !== "approved" && approval.status !== "running"),
    ),
  );
  if (status === "completed") await show(session, result as Erased, describe);
  else await terminal.complain(`heddle: ${request.path} is ${status}. ${reason}`);
  return status === "completed";
}
