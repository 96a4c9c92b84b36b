import type { Mesh } from "../../../adapters/sdk/index.ts";
import { until } from "../../support/scratch.ts";

/** The approval, once its activity has ended or it needs a signature again. */
export const outcomeOf = (mesh: Mesh, path: string) =>
  until(async () => {
    const approval = await mesh.approvals.get(path);
    return !["approved", "running"].includes(approval.status) && approval;
  });

/** Approves an erasure as the owner, and returns its outcome. */
export async function erase(owner: Mesh, name: string, requester = owner) {
  const { path, hash } = await requester.documents.requestErasure(name, { approvers: ["owner"] });
  await owner.approvals.sign(path, hash);
  return outcomeOf(owner, path);
}
