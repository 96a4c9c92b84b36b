import { randomUUID } from "node:crypto";
import { z } from "zod";
import { ReadSet, type Reads, readsOf } from "../../../domain/kernel/access/reads.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { type Recording, withoutRecord } from "../../../domain/kernel/node/guarded.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { parsePath, parseSegment, partitionOf } from "../../../domain/kernel/path.ts";
import { type Approval, approvalPath, type Proposal } from "../../../domain/workflow/approval/approval.ts";
import { type ApprovalCommand, approval as approvalKind } from "../../../domain/workflow/approval/decider.ts";
import { WithheldError } from "../../kernel/access/read-records.ts";
import { asJson, copyOf } from "../../kernel/jobs/failures.ts";
import type { Activity } from "./activity.ts";
import type { ApprovalsHost } from "./host.ts";
import { hashOfProposal, propose } from "./proposal.ts";

export type RequestOptions = Readonly<{
  /** The candidates who are asked to sign. They can also be picked later. */
  approvers?: readonly string[] | undefined;
  /** An idempotency key. Repeating a request with the same id returns the existing approval. Default: a random id. */
  id?: string | undefined;
}>;

/** An approval, with its path and the users who could be asked to sign it (`candidates`). */
export type ApprovalView = Approval & Readonly<{ path: string; candidates: readonly string[] }>;

/** The caller of an approval operation: a person, or a job that acts for one. */
export type Party = Readonly<{ host: ApprovalsHost; origin: Origin }>;

export const requesterOf = ({ origin }: Party): string => origin.onBehalfOf ?? origin.actor;

/** Lists the possible signers. A signer must be able to read everything that the request is based on. */
async function candidatesFor({ access, governance }: ApprovalsHost, proposal: Proposal, reads: Reads = []) {
  const { signerNeeds, requester } = proposal;
  const candidates: string[] = [];
  for (const actor of await access.holders(signerNeeds.permission, signerNeeds.path)) {
    const maySign =
      actor === requester ? governance.maintainers.includes(actor) : await access.records.mayReadAll({ actor }, reads);
    if (maySign) candidates.push(actor);
  }
  return candidates;
}

async function eligible(host: ApprovalsHost, proposal: Proposal, reads: Reads | undefined, picked: readonly string[]) {
  const approvers = [
    ...new Set(parseArgument(z.array(z.string().normalize()).min(1), picked, "The list of approvers")),
  ];
  const candidates = await candidatesFor(host, proposal, reads);
  const ineligible = approvers.find((id) => !candidates.includes(id));
  if (ineligible === undefined) return approvers;
  const others =
    candidates.length > 0
      ? `The candidates are ${candidates.join(", ")}.`
      : "Nobody else holds the right and can read everything that the request is based on.";
  throw new HeddleError("InvalidArgument", `${ineligible} cannot approve this. ${others}`);
}

async function viewOf(host: ApprovalsHost, path: string, approval: Approval & Recording): Promise<ApprovalView> {
  const candidates = await candidatesFor(host, approval, approval.reads);
  return { path, ...copyOf<Approval>(withoutRecord(approval)), candidates };
}

async function read(party: Party, path: string): Promise<Approval & Recording> {
  const { origin } = party;
  const { access, streams } = party.host;
  const { state, created } = await streams.read(approvalKind, path);
  const isRequester = state?.requester === requesterOf(party);
  const isParty = isRequester || state?.approvers.includes(origin.actor);
  if (!isParty || !(await access.isActive(origin))) await access.require(origin, "Read", path);
  if (!state) throw new HeddleError("NodeNotFound", `There is no approval at ${path}.`);
  const mayRead = isRequester || (await access.records.mayReadAll(origin, state.reads ?? []));
  if (!mayRead || (await access.records.holdsErased(path, state, created?.at))) {
    throw new WithheldError(origin.actor, path);
  }
  origin.reads?.add(readsOf(path, state));
  return state;
}

export async function getApproval(party: Party, given: string): Promise<ApprovalView> {
  const path = parsePath(given);
  return viewOf(party.host, path, await read(party, path));
}

/** Does not check permissions. The caller must do that. */
export async function sendToApproval(party: Party, path: string, command: ApprovalCommand): Promise<ApprovalView> {
  const { state } = (await party.host.streams.execute(approvalKind, path, command, party.origin)).head;
  return state ? viewOf(party.host, path, state) : getApproval(party, path);
}

export async function requestApproval(
  party: Party,
  { name }: Pick<Activity, "name">,
  input: unknown,
  options: RequestOptions = {},
): Promise<ApprovalView> {
  const { host, origin } = party;
  const known = host.governedActivities.get(name);
  if (!known)
    throw new HeddleError(
      "InvalidArgument",
      `This host does not know the activity ${name}. Pass it to openMesh in "governedActivities".`,
    );
  const reads = origin.reads ?? new ReadSet();
  const requester = { actor: requesterOf(party), token: origin.token, reads };
  const proposal = await propose(host, known, asJson(input, "An activity's input"), requester);
  const approvers = options.approvers && (await eligible(host, proposal, reads.entries, options.approvers));
  const id = parseSegment(options.id ?? randomUUID(), "request id");
  const path = parsePath(approvalPath(partitionOf(proposal.signerNeeds.path), id));
  const hash = hashOfProposal(proposal);
  const filed = await sendToApproval(party, path, { type: "Request", proposal, hash, reads: reads.entries });
  return approvers && filed.approvers.length === 0 && filed.status === "pending"
    ? sendToApproval(party, path, { type: "Pick", approvers })
    : filed;
}

export async function pickApprovers(party: Party, given: string, picked: readonly string[]): Promise<ApprovalView> {
  const path = parsePath(given);
  const found = await read(party, path);
  if (found.requester !== requesterOf(party)) {
    throw new HeddleError(
      "AccessDenied",
      `Only ${found.requester}, who made the request, can pick who approves ${path}.`,
    );
  }
  const approvers = await eligible(party.host, found, found.reads, picked);
  return sendToApproval(party, path, { type: "Pick", approvers });
}
