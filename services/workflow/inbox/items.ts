import { type Reads, withheldMessage } from "../../../domain/kernel/access/reads.ts";
import type { Recording } from "../../../domain/kernel/node/guarded.ts";
import { approval as approvalKind } from "../../../domain/workflow/approval/decider.ts";
import type { InboxEntry } from "../../../projections/workflow/inbox.ts";
import type { Party } from "../approvals/approvals.ts";

export type InboxAction = "answer" | "pick" | "sign" | "reject" | "retry" | "dismiss";

/** A question, approval or flag in a person's inbox. `offers` lists the actions that they can take on it. */
export type InboxItem = InboxEntry &
  Readonly<{
    offers: readonly InboxAction[];
    /** True if the item's content is hidden, because it is based on data that this person may not read. */
    isWithheld?: true;
  }>;

/** A withheld question or flag stays in the list, so that no job waits or fails unnoticed. */
export async function itemsShown(party: Party, recorded: InboxEntry & Recording): Promise<readonly InboxItem[]> {
  const { reads, ...item } = recorded;
  if (await isShown(party, item, reads)) {
    party.origin.reads?.add([item.path, ...(reads ?? [])]);
    return [{ ...item, offers: await offersFor(party, item) }];
  }
  const { path, since } = item;
  const notice = withheldMessage(path);
  if (item.kind === "approval") return [];
  if (item.kind === "flag") {
    return [{ ...item, message: notice, held: undefined, isWithheld: true, offers: await offersFor(party, item) }];
  }
  const { kind, job, to, status } = item;
  return [{ kind, path, since, job, to, status, question: notice, schema: {}, isWithheld: true, offers: [] }];
}

async function isShown({ host, origin }: Party, item: InboxEntry, reads: Reads = []): Promise<boolean> {
  const { records } = host.access;
  if (item.kind !== "approval") return records.admits(origin, item.path);
  const { created } = await host.streams.read(approvalKind, item.path);
  if (await records.holdsErased(item.path, { ...item, reads }, created?.at)) return false;
  return item.requester === origin.actor || records.mayReadAll(origin, reads);
}

async function offersFor({ host, origin }: Party, item: InboxEntry): Promise<readonly InboxAction[]> {
  const { access, governance } = host;
  const { actor } = origin;
  if (item.kind === "question") return ["answer"];
  if (item.kind === "flag") {
    const mayRetry = item.trouble === "failed" && (await access.allows(origin, "Update", item.path));
    return mayRetry ? ["retry", "dismiss"] : ["dismiss"];
  }
  const { requester, signerNeeds, signatures } = item;
  const isEligible = await access.allows(origin, signerNeeds.permission, signerNeeds.path);
  const hasSigned = signatures.some(({ signer, expiresMs }) => signer === actor && expiresMs > host.clock.now());
  const maySign = isEligible && !hasSigned && (actor !== requester || governance.maintainers.includes(actor));
  const offers = { pick: actor === requester, sign: maySign, reject: actor === requester || isEligible };
  return (["pick", "sign", "reject"] as const).filter((action) => offers[action]);
}
