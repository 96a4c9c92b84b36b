import { afterRecording, type Reads } from "../../kernel/access/reads.ts";
import {
  type Circumstances,
  type Decider,
  type Decision,
  emit,
  notFound,
  nothing,
  refuse,
} from "../../kernel/decider.ts";
import type { Json } from "../../kernel/json.ts";
import { guarded, keepingRecord, type Recording } from "../../kernel/node/guarded.ts";
import type { NodeKind } from "../../kernel/node/node.ts";
import { type Approval, type ApprovalEvent, evolveApproval, type Proposal } from "./approval.ts";

const RECEIPT_LIFE_MS = 300_000;

/** The results of the checks that are made just before the activity runs. */
export type Findings = Readonly<{
  requesterHoldsRight: boolean;
  /** The signers who still hold the required permission. */
  eligible: readonly string[];
  /** The proposal as it would be made now. It is ignored once the activity has begun. */
  current: Readonly<{ proposal: Proposal; hash: string }> | undefined;
}>;

/** The sender of a command must already have checked the permissions that it needs. The signer is always the actor. */
export type ApprovalCommand =
  | { type: "Request"; proposal: Proposal; hash: string; reads?: Reads }
  /** Extends the read record. Send it before any command whose content may quote what was read. */
  | { type: "Record"; reads: Reads }
  | { type: "Pick"; approvers: readonly string[] }
  | { type: "Reauthenticate"; hash: string }
  /** `job` is the job that will run the activity if this is the last signature needed. */
  | { type: "Sign"; hash: string; isMaintainer: boolean; job: string }
  | { type: "Reject"; reason: string }
  | { type: "Begin"; job: string; round: number; findings: Findings }
  | { type: "Complete"; job: string; result: Json | undefined }
  | { type: "Fail"; job: string; round: number; reason: string };

type Command<Type> = Extract<ApprovalCommand, { type: Type }>;

const notPending = (path: string, { status }: Approval) => refuse("Conflict", `${path} is ${status}, not pending.`);

const staleHash = (path: string) =>
  refuse("Conflict", `That is not the current hash of ${path}. Read the approval again before you sign.`);

function sign(
  state: Approval,
  command: Command<"Sign">,
  { path, actor, nowMs }: Circumstances,
): Decision<ApprovalEvent> {
  const { hash, activity, requester } = state;
  if (command.hash !== hash) return staleHash(path);
  const hasSigned = state.signatures.some(({ signer }) => signer === actor);
  if (state.status !== "pending") return hasSigned && state.job ? nothing : notPending(path, state);
  const valid = state.signatures.filter(({ expiresMs }) => expiresMs > nowMs);
  if (valid.some(({ signer }) => signer === actor)) return nothing;
  const isSelfApproval = actor === requester;
  if (isSelfApproval && !command.isMaintainer) return refuse("AccessDenied", `Someone else must approve ${path}.`);
  if (!isSelfApproval && !state.approvers.includes(actor)) {
    return refuse("AccessDenied", `${requester} has not picked ${actor} to approve ${path}.`);
  }
  const hasReceipt = state.receipts.some((one) => one.signer === actor && one.hash === hash && one.expiresMs > nowMs);
  if (state.needsReauthentication && !hasReceipt) {
    return refuse(
      "AccessDenied",
      `Re-authenticate, then sign ${path} within five minutes. The request is still pending.`,
    );
  }
  const signature = { signer: actor, hash, expiresMs: nowMs + state.signatureLifeMs, isSelfApproval };
  const signed = { type: "ApprovalSigned", signature } as const;
  if (valid.length + 1 < state.signaturesNeeded) return emit(signed);
  return emit<ApprovalEvent>(signed, { type: "ApprovalGranted", activity, requester, job: command.job });
}

/** Makes the final checks before the signatures are used. A manual retry repeats them, but a resumed job does not. */
function begin(state: Approval, { round, findings }: Command<"Begin">, nowMs: number): Decision<ApprovalEvent> {
  if (round === state.round || !["approved", "running", "failed"].includes(state.status)) return nothing;
  if (!findings.requesterHoldsRight) {
    const { permission, path } = state.requesterNeeds;
    return emit({ type: "ActivityRefused", reason: `${state.requester} no longer holds ${permission} on ${path}.` });
  }
  const { current } = findings;
  if (state.round === undefined && current && current.hash !== state.hash)
    return emit({ type: "ProposalChanged", ...current });
  const lapsed = state.signatures.filter((one) => one.expiresMs <= nowMs || !findings.eligible.includes(one.signer));
  if (state.signatures.length - lapsed.length >= state.signaturesNeeded) return emit({ type: "ActivityBegan", round });
  const signers = lapsed.map(({ signer }) => signer);
  const reason = `The signature of ${signers.join(" and ")} expired, or the signer lost the right to sign, before it was used.`;
  if (state.round !== undefined) return emit({ type: "ActivityRefused", reason });
  return emit({ type: "SignaturesLapsed", signers, reason });
}

type State = Approval & Recording;

export const approval: Decider<State, ApprovalCommand, ApprovalEvent> & NodeKind<State, ApprovalEvent> = {
  category: "approval",
  ...guarded({ nodeType: "Approval", paths: /^[^/]+\/_Approval\/[^/]+$/, evolveListed: evolveApproval }),
  evolve: keepingRecord(evolveApproval),

  decide(state, command, circumstances) {
    const { path, actor, nowMs } = circumstances;
    if (command.type === "Request") {
      const { proposal, hash, reads = [] } = command;
      if (!state) return emit({ type: "ApprovalRequested", proposal, hash, reads });
      const request = ({ activity, requester, input }: Proposal) => JSON.stringify([activity, requester, input]);
      if (request(state) === request(proposal)) return nothing;
      return refuse("NodeAlreadyExists", `The id of ${path} is taken by another request. Choose a different id.`);
    }
    if (!state) return command.type === "Fail" || command.type === "Record" ? nothing : notFound(path);
    switch (command.type) {
      case "Record":
        return afterRecording(path, state, command.reads, nothing);
      case "Pick":
        if (String(command.approvers) === String(state.approvers)) return nothing;
        if (state.status !== "pending") return notPending(path, state);
        return emit({ type: "ApproversPicked", approvers: command.approvers });
      case "Reauthenticate": {
        if (state.status !== "pending") return notPending(path, state);
        if (command.hash !== state.hash) return staleHash(path);
        const receipt = { signer: actor, hash: state.hash, expiresMs: nowMs + RECEIPT_LIFE_MS };
        return emit({ type: "SignerReauthenticated", receipt });
      }
      case "Sign":
        return sign(state, command, circumstances);
      case "Reject":
        if (state.status === "rejected") return nothing;
        if (state.status !== "pending" && state.status !== "approved") return notPending(path, state);
        return emit({ type: "ApprovalRejected", reason: command.reason });
      case "Begin":
        return command.job === state.job ? begin(state, command, nowMs) : nothing;
      case "Complete":
        if (command.job !== state.job || state.status !== "running") return nothing;
        return emit({ type: "ActivityCompleted", result: command.result });
      case "Fail":
        if (command.job !== state.job || command.round < (state.round ?? 0)) return nothing;
        if (state.status !== "approved" && state.status !== "running") return nothing;
        return emit({ type: "ActivityFailed", reason: command.reason });
    }
  },
};
