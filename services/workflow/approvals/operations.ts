import { randomUUID } from "node:crypto";
import { AccessDeniedError } from "../../../domain/kernel/access/permissions.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { executorPath } from "../../../domain/workflow/approval/approval.ts";
import { usersOwn } from "../../kernel/jobs/own-ids.ts";
import { call } from "../../kernel/modules/operation.ts";
import { approval, json, path, requestOptions, text, texts } from "../../kernel/modules/shapes.ts";
import type { Activity } from "./activity.ts";
import {
  type ApprovalView,
  getApproval,
  type Party,
  pickApprovers,
  type RequestOptions,
  requestApproval,
  requesterOf,
  sendToApproval,
} from "./approvals.ts";
import { describeApproval } from "./describe.ts";
import { requireNeed } from "./proposal.ts";

async function getAsSigner(party: Party, approval: string): Promise<ApprovalView> {
  const { host, origin } = party;
  if (origin.onBehalfOf || origin.cause) {
    throw new HeddleError("AccessDenied", "A job cannot sign an approval. A person must sign it directly.");
  }
  const found = await getApproval(party, approval);
  await requireNeed(host, origin, found.signerNeeds);
  return found;
}

/** `mesh.approvals`. */
export const approvals = {
  /** Creates an approval request with its preview. The activity does not run until the request has been signed. */
  request: call("POST /approvals", {
    summary: "Request a governed activity that the host has loaded",
    args: { activity: text, input: json.optional() },
    options: requestOptions,
    output: approval,
    access: "checked inside",
    byName: "activity",
    method:
      (party: Party) =>
      <Input>(activity: Activity<Input>, input: Input, options?: RequestOptions): Promise<ApprovalView> =>
        requestApproval(party, activity, input, options),
    run: (party: Party, { activity, input, ...options }) =>
      requestApproval(party, usersOwn(party.host.requestable, "activity", activity), input, options),
  }),

  /**
   * Returns an approval. The requester can always read it. Approvers and readers of its partition can read it if they
   * can read everything that it is based on.
   */
  get: call("GET /approval", {
    summary: "Read an approval, with its preview and candidates",
    args: { path },
    output: approval,
    access: "checked inside",
    method: (party: Party) => (approval: string) => getApproval(party, approval),
  }),

  /** Chooses which candidates are asked to sign, replacing any earlier choice. Only the requester can call it. */
  pick: call("POST /approval/pick", {
    summary: "Choose which candidates are asked to sign",
    args: { path, approvers: texts },
    output: approval,
    access: "checked inside",
    method: (party: Party) => (approval: string, approvers: readonly string[]) =>
      pickApprovers(party, approval, approvers),
  }),

  /** Verifies the caller's identity, which lets them sign this hash once within the next five minutes. */
  reauthenticate: call("POST /approval/reauthenticate", {
    summary: "Re-authenticate for one signature",
    args: { path, hash: text, proof: text },
    access: "checked inside",
    isRepeatable: true,
    isGuessable: true,
    method: (party: Party) => async (approval: string, hash: string, proof: string) => {
      const { path } = await getAsSigner(party, approval);
      const { actor } = party.origin;
      const { verifyIdentity } = party.host.governance;
      if (!verifyIdentity)
        throw new HeddleError(
          "Unavailable",
          "This host cannot re-authenticate anyone. Pass governance.verifyIdentity to openMesh.",
        );
      if ((await verifyIdentity(actor, proof)) !== true) {
        throw new HeddleError(
          "AccessDenied",
          `Re-authentication as ${actor} failed. Check your password or code, and try again.`,
        );
      }
      await sendToApproval(party, path, { type: "Reauthenticate", hash });
    },
  }),

  /** Signs an approval. Pass the `hash` of the version that you read: the call fails if the approval has changed. */
  sign: call("POST /approval/sign", {
    summary: "Sign an approval, if it still has the given hash",
    args: { path, hash: text },
    output: approval,
    access: "checked inside",
    method: (party: Party) => async (approval: string, hash: string) => {
      const { path } = await getAsSigner(party, approval);
      const isMaintainer = party.host.governance.maintainers.includes(party.origin.actor);
      const job = executorPath(path, randomUUID().slice(-12));
      return sendToApproval(party, path, { type: "Sign", hash, isMaintainer, job });
    },
  }),

  /** Rejects a request as an approver, or withdraws it as the requester. */
  reject: call("POST /approval/reject", {
    summary: "Reject an approval, or withdraw your own request",
    args: {
      path: path.describe("The approval's path."),
      reason: text.max(2_000).optional().describe("The reason to record."),
    },
    output: approval,
    access: "checked inside",
    method:
      (party: Party) =>
      async (approval: string, reason = "No reason was given.") => {
        const { host, origin } = party;
        const { path, requester, approvers, signerNeeds } = await getApproval(party, approval);
        if (requester !== requesterOf(party)) {
          if (!approvers.includes(origin.actor)) throw new AccessDeniedError(origin.actor, "Update", path);
          await requireNeed(host, origin, signerNeeds);
        }
        return sendToApproval(party, path, { type: "Reject", reason });
      },
    command: {
      usage: "reject <approval> [reason]",
      names: { path: "approval" },
      isPersonal: true,
      print: describeApproval,
    },
  }),
};
