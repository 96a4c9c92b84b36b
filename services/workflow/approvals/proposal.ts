import { hash } from "node:crypto";
import { AccessDeniedError } from "../../../domain/kernel/access/permissions.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import type { Json } from "../../../domain/kernel/json.ts";
import { ADMIN_PARTITION, parsePath, partitionOf } from "../../../domain/kernel/path.ts";
import type { Need, Proposal } from "../../../domain/workflow/approval/approval.ts";
import { parseInput } from "../../kernel/jobs/job-type.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { Activity } from "./activity.ts";

const GLOBAL_ADMIN: Need = { permission: "All", path: ADMIN_PARTITION };

export const holds = (host: Kernel, actor: string, { permission, path }: Need): Promise<boolean> =>
  host.access.allows({ actor }, permission, path);

export async function requireNeed({ access }: Kernel, origin: Origin, { permission, path }: Need): Promise<void> {
  if (!(await access.allows(origin, permission, path))) throw new AccessDeniedError(origin.actor, permission, path);
}

export const hashOfProposal = (proposal: Proposal): string => hash("sha256", JSON.stringify(proposal), "hex");

/** Builds the proposal from the current data. Throws `AccessDenied` if the requester may not make it. */
export async function propose(
  host: Kernel,
  activity: Activity,
  input: Json | undefined,
  requester: Origin,
): Promise<Proposal> {
  const rules = await host.access.rules();
  const located = ({ permission, path }: Need): Need =>
    rules.partition(partitionOf(parsePath(path))) ? { permission, path: parsePath(path) } : GLOBAL_ADMIN;
  const parsed = parseInput(activity, input);
  const wanted = activity.signerNeeds(parsed);
  const requesterNeeds = located(activity.requesterNeeds?.(parsed) ?? { permission: "Read", path: wanted.path });
  await requireNeed(host, requester, requesterNeeds);
  const preview = await activity.preview(parsed, host.meshFor(requester), requester);
  return {
    activity: activity.name,
    input,
    preview,
    requester: requester.actor,
    requesterNeeds,
    signerNeeds: located(wanted),
    ...activity.gate,
  };
}
