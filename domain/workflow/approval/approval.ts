import type { Right } from "../../kernel/access/permissions.ts";
import type { Reads, ReadsRecorded } from "../../kernel/access/reads.ts";
import { jobPath } from "../../kernel/job/job.ts";
import { APPROVAL_ENDINGS } from "../../kernel/job/remedy.ts";
import type { Json } from "../../kernel/json.ts";
import { idOf, partitionOf } from "../../kernel/path.ts";

/** A permission that someone must hold on a path. */
export type Need = Readonly<{ permission: Right; path: string }>;

/** What a signer is shown, and what their signature covers. */
export type Proposal = Readonly<{
  activity: string;
  input: Json | undefined;
  preview: string;
  requester: string;
  requesterNeeds: Need;
  signerNeeds: Need;
  signaturesNeeded: number;
  signatureLifeMs: number;
  needsReauthentication: boolean;
}>;

export type Signature = Readonly<{
  signer: string;
  hash: string;
  expiresMs: number;
  /** A maintainer approved their own request. */
  isSelfApproval: boolean;
}>;

/** Records that a signer has just re-authenticated. It is valid for one signature. */
export type Receipt = Readonly<{ signer: string; hash: string; expiresMs: number }>;

export type ApprovalStatus = "pending" | "approved" | "running" | (typeof APPROVAL_ENDINGS)[number];

export type Approval = Proposal &
  Readonly<{
    status: ApprovalStatus;
    /** The hash of the proposal. Pass it to `sign`. */
    hash: string;
    /** True if the proposal has changed since it was first requested. */
    isRevised?: boolean | undefined;
    /** The users whom the requester has asked to sign. */
    approvers: readonly string[];
    signatures: readonly Signature[];
    receipts: readonly Receipt[];
    /** The one job that may use the signatures. */
    job?: string | undefined;
    /** The job's retry count when the activity last began. */
    round?: number | undefined;
    /** Why the request was rejected or refused, failed, or went back to pending. */
    reason?: string | undefined;
    result?: Json | undefined;
  }>;

export type ApprovalEvent =
  | { type: "ApprovalRequested"; proposal: Proposal; hash: string; reads?: Reads }
  | ReadsRecorded
  | { type: "ApproversPicked"; approvers: readonly string[] }
  | { type: "SignerReauthenticated"; receipt: Receipt }
  | { type: "ApprovalSigned"; signature: Signature }
  | { type: "ApprovalGranted"; activity: string; requester: string; job: string }
  | { type: "ApprovalRejected"; reason: string }
  | { type: "ProposalChanged"; proposal: Proposal; hash: string }
  | { type: "SignaturesLapsed"; signers: readonly string[]; reason: string }
  | { type: "ActivityBegan"; round: number }
  | { type: "ActivityRefused"; reason: string }
  | { type: "ActivityCompleted"; result: Json | undefined }
  | { type: "ActivityFailed"; reason: string };

export const approvalPath = (partition: string, id: string): string => `${partition}/_Approval/${id}`;

/** The salt is random, so that nobody can predict the job's id and create it first. */
export const executorPath = (approval: string, salt: string): string =>
  jobPath(partitionOf(approval), `_approved.${idOf(approval)}.${salt}`);

export function approvalRunBy(job: string): string | undefined {
  const id = /^_approved\.(.+)\.[^.]+$/.exec(idOf(job))?.[1];
  return id && approvalPath(partitionOf(job), id);
}

export const executorType = (activity: string): string => `heddle.activity:${activity}`;

export const isSettled = ({ status }: Approval): boolean => APPROVAL_ENDINGS.some((ending) => ending === status);

const without = <Signed extends { signer: string }>(all: readonly Signed[], ...signers: readonly string[]) =>
  all.filter(({ signer }) => !signers.includes(signer));

const reopened = (signatures: readonly Signature[], reason: string): Partial<Approval> => ({
  status: "pending",
  signatures,
  reason,
  job: undefined,
  round: undefined,
});

function change({ signatures, receipts }: Approval, event: ApprovalEvent): Partial<Approval> {
  switch (event.type) {
    case "ApprovalRequested":
    case "ReadsRecorded":
      return {};
    case "ApproversPicked":
      return { approvers: event.approvers };
    case "SignerReauthenticated":
      return { receipts: [...without(receipts, event.receipt.signer), event.receipt] };
    case "ApprovalSigned": {
      const { signer } = event.signature;
      return { signatures: [...without(signatures, signer), event.signature], receipts: without(receipts, signer) };
    }
    case "ApprovalGranted":
      return { status: "approved", job: event.job, reason: undefined };
    case "ApprovalRejected":
      return { status: "rejected", reason: event.reason };
    case "ProposalChanged":
      return {
        ...reopened([], "What it would do, or who may allow it, has changed."),
        ...event.proposal,
        hash: event.hash,
        isRevised: true,
      };
    case "SignaturesLapsed":
      return reopened(without(signatures, ...event.signers), event.reason);
    case "ActivityBegan":
      return { status: "running", round: event.round, reason: undefined };
    case "ActivityRefused":
      return { status: "refused", reason: event.reason };
    case "ActivityCompleted":
      return { status: "completed", result: event.result };
    case "ActivityFailed":
      return { status: "failed", reason: event.reason };
  }
}

export function evolveApproval(approval: Approval | null, event: ApprovalEvent): Approval | null {
  if (event.type !== "ApprovalRequested") return approval && { ...approval, ...change(approval, event) };
  return { ...event.proposal, hash: event.hash, status: "pending", approvers: [], signatures: [], receipts: [] };
}
