import { catchError, combineLatest, filter, firstValueFrom, map, of } from "rxjs";
import { matches } from "../../../domain/kernel/json.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import { DEFAULT_QUEUE, pausedNotice, queuePath } from "../../../domain/kernel/queue/queue.ts";
import { counted } from "../../../domain/kernel/wording.ts";
import type { Approval } from "../../../domain/workflow/approval/approval.ts";
import type { Erased } from "../../../services/documents/erasure/erasure.ts";
import { show } from "../../cli/format.ts";
import type { Session } from "../../cli/task.ts";

const describe = ({ erased, awaiting }: Erased): string =>
  [`Erased ${counted(erased.length, "document")}.`, ...awaiting.map((what) => `  Traces remain until ${what}.`)].join(
    "\n",
  );

/** Waits until the approved erasure has been carried out, or cannot proceed for now. */
async function outcomeOf({ mesh }: Session, path: string): Promise<Approval> {
  const partition = partitionOf(path);
  const approval$ = mesh.node(path).changes$.pipe(map((node) => node?.content as Approval));
  const isPaused$ = mesh.node(queuePath(partition, DEFAULT_QUEUE)).changes$.pipe(
    map((node) => matches(node?.content, { paused: true })),
    // A signer may lack the right to read the queue.
    catchError(() => of(false)),
  );
  const [approval] = await firstValueFrom(
    combineLatest([approval$, isPaused$]).pipe(
      filter(([{ status }, isPaused]) => (status === "approved" ? isPaused : status !== "running")),
    ),
  );
  return approval.status === "approved" ? { ...approval, reason: pausedNotice(partition, DEFAULT_QUEUE) } : approval;
}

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
  const { status, result, reason } = await outcomeOf(session, request.path);
  if (status === "completed") await show(session, result as Erased, describe);
  else await terminal.complain(`heddle: ${request.path} is ${status}. ${reason}`);
  return status === "completed";
}
