import { oneLine } from "../../../domain/kernel/wording.ts";
import type { Approval } from "../../../domain/workflow/approval/approval.ts";
import type { ApprovalView } from "./approvals.ts";

/** Prefixes every line of a user's text, so that it cannot be mistaken for Heddle's own output. */
export const quoted = (text: string): string => text.replace(/^/gm, "  | ");

export const fact = (label: string, value: string | undefined): string[] =>
  value ? [`  ${label.padEnd(11)}${oneLine(value)}`] : [];

export const approvalLines = (approval: Approval): string[] => [
  quoted(approval.preview),
  ...fact("activity", `${approval.activity}, requested by ${approval.requester}`),
  ...fact("approvers", approval.approvers.join(", ")),
  ...fact("signed", `${approval.signatures.length} of ${approval.signaturesNeeded}`),
  ...fact("hash", approval.hash),
  ...fact("note", approval.reason),
];

export const describeApproval = (approval: ApprovalView): string =>
  [
    `${approval.status}  ${approval.path}`,
    ...approvalLines(approval),
    ...fact("candidates", approval.candidates.join(", ")),
  ].join("\n");
