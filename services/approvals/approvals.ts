import { randomUUID } from "node:crypto";
import { z } from "zod";
import { AccessDeniedError } from "../../domain/access/permissions.ts";
import { ReadSet, type Reads, readsOf } from "../../domain/access/reads.ts";
import { type Approval, approvalPath, executorPath, type Proposal } from "../../domain/approval/approval.ts";
import { type ApprovalCommand, approval as approvalKind } from "../../domain/approval/decider.ts";
import type { Origin } from "../../domain/envelope.ts";
import { HeddleError } from "../../domain/errors.ts";
import { type Recording, withoutRecord } from "../../domain/node/guarded.ts";
import { parseArgument } from "../../domain/parse-argument.ts";
import { parsePath, parseSegment, partitionOf } from "../../domain/path.ts";
import { WithheldError } from "../access/read-records.ts";
import type { Host } from "../host.ts";
import { asJson, copyOf } from "../jobs/failures.ts";
import type { Activity } from "./activity.ts";
import { hashOfProposal, propose, requireNeed } from "./proposal.ts";

/** Configuration, and never a node that someone could edit. */
export type Governance = Readonly<{
  /** They may approve their own requests. Default: `owner`. */
  maintainers: readonly string[];
  /** Checks a password, a one-time code or the like, for activities that need re-authentication. */
  verifyIdentity?: ((user: string, proof: string) => boolean | Promise<boolean>) | undefined;
}>;

export type RequestOptions = Readonly<{
  /** The candidates who are asked to sign. They can also be picked later. */
  approvers?: readonly string[] | undefined;
  /** Requesting under an id that is taken gives that request, so a resend is safe. Default: a new id. */
  id?: string | undefined;
}>;

export type ApprovalView = Approval & Readonly<{ path: string; candidates: readonly string[] }>;

/** `mesh.approvals`. */
export class Approvals {
  readonly #host: Host;
  readonly #origin: Origin;

  constructor(host: Host, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
  }

  /** Prepares the preview. Nothing runs until it has been signed. */
  async request<Input>(activity: Activity<Input>, input: Input, options: RequestOptions = {}): Promise<ApprovalView> {
    const known = this.#host.governedActivities.get(activity.name);
    if (!known) throw new HeddleError("InvalidArgument", `Pass ${activity.name} to openMesh in "governedActivities".`);
    const reads = this.#origin.reads ?? new ReadSet();
    const requester = { actor: this.#requester, token: this.#origin.token, reads };
    const proposal = await propose(this.#host, known, asJson(input, "An activity's input"), requester);
    const approvers = options.approvers && (await this.#eligible(proposal, reads.entries, options.approvers));
    const id = parseSegment(options.id ?? randomUUID(), "request id");
    const path = parsePath(approvalPath(partitionOf(proposal.signerNeeds.path), id));
    const filed = await this.#send(path, {
      type: "Request",
      proposal,
      hash: hashOfProposal(proposal),
      reads: reads.entries,
    });
    return approvers && filed.approvers.length === 0 && filed.status === "pending"
      ? this.#send(path, { type: "Pick", approvers })
      : filed;
  }

  /** For its requester; and for its approvers and whoever can read its partition, if they can read all that went into it. */
  async get(approval: string): Promise<ApprovalView> {
    const path = parsePath(approval);
    return this.#view(path, await this.#read(path));
  }

  /** The requester says which candidates are asked to sign, in place of any picked before. */
  async pick(approval: string, approvers: readonly string[]): Promise<ApprovalView> {
    const path = parsePath(approval);
    const found = await this.#read(path);
    if (found.requester !== this.#requester) {
      throw new HeddleError("AccessDenied", `Only ${found.requester} picks who approves ${path}.`);
    }
    return this.#send(path, { type: "Pick", approvers: await this.#eligible(found, found.reads, approvers) });
  }

  /** Earns a receipt for one signature on this hash, within five minutes. */
  async reauthenticate(approval: string, hash: string, proof: string): Promise<void> {
    const { path } = await this.#forSigner(approval);
    const { verifyIdentity } = this.#host.governance;
    if (!verifyIdentity) throw new HeddleError("Unavailable", "This host has no verifyIdentity to check a proof with.");
    if ((await verifyIdentity(this.#origin.actor, proof)) !== true) {
      throw new HeddleError("AccessDenied", `That does not prove that you are ${this.#origin.actor}.`);
    }
    await this.#send(path, { type: "Reauthenticate", hash });
  }

  /** `hash` is that of the approval as the signer read it. */
  async sign(approval: string, hash: string): Promise<ApprovalView> {
    const { path } = await this.#forSigner(approval);
    const isMaintainer = this.#host.governance.maintainers.includes(this.#origin.actor);
    return this.#send(path, { type: "Sign", hash, isMaintainer, job: executorPath(path, randomUUID().slice(-12)) });
  }

  /** An approver turns it down, or the requester withdraws it. */
  async reject(approval: string, reason = "No reason was given."): Promise<ApprovalView> {
    const { path, requester, approvers, signerNeeds } = await this.get(approval);
    if (requester !== this.#requester) {
      if (!approvers.includes(this.#origin.actor)) throw new AccessDeniedError(this.#origin.actor, "Update", path);
      await requireNeed(this.#host, this.#origin, signerNeeds);
    }
    return this.#send(path, { type: "Reject", reason: parseArgument(z.string().max(2_000), reason, "A reason") });
  }

  get #requester(): string {
    return this.#origin.onBehalfOf ?? this.#origin.actor;
  }

  async #read(path: string): Promise<Approval & Recording> {
    const { access, streams } = this.#host;
    const { state, created } = await streams.read(approvalKind, path);
    const isRequester = state?.requester === this.#requester;
    const isParty = isRequester || state?.approvers.includes(this.#origin.actor);
    if (!isParty || !(await access.isActive(this.#origin))) await access.require(this.#origin, "Read", path);
    if (!state) throw new HeddleError("NodeNotFound", `There is no approval at ${path}.`);
    const mayRead = isRequester || (await access.records.mayReadAll(this.#origin, state.reads ?? []));
    if (!mayRead || (await access.records.holdsErased(path, state, created?.at))) {
      throw new WithheldError(this.#origin.actor, path);
    }
    this.#origin.reads?.add(readsOf(path, state));
    return state;
  }

  async #forSigner(approval: string): Promise<ApprovalView> {
    const { onBehalfOf, cause } = this.#origin;
    if (onBehalfOf || cause)
      throw new HeddleError("AccessDenied", "A person signs by themselves, never through a job.");
    const found = await this.get(approval);
    await requireNeed(this.#host, this.#origin, found.signerNeeds);
    return found;
  }

  /** Nobody signs what they are not shown. */
  async #candidates({ signerNeeds, requester }: Proposal, reads: Reads = []): Promise<readonly string[]> {
    const { access, governance } = this.#host;
    const candidates: string[] = [];
    for (const actor of await access.holders(signerNeeds.permission, signerNeeds.path)) {
      const maySign =
        actor === requester
          ? governance.maintainers.includes(actor)
          : await access.records.mayReadAll({ actor }, reads);
      if (maySign) candidates.push(actor);
    }
    return candidates;
  }

  async #eligible(proposal: Proposal, reads: Reads | undefined, picked: readonly string[]): Promise<readonly string[]> {
    const approvers = [
      ...new Set(parseArgument(z.array(z.string().normalize()).min(1), picked, "The list of approvers")),
    ];
    const candidates = await this.#candidates(proposal, reads);
    const stranger = approvers.find((id) => !candidates.includes(id));
    if (stranger === undefined) return approvers;
    const others =
      candidates.length > 0
        ? `The candidates are ${candidates.join(", ")}.`
        : "Nobody else holds the right and can read all that the request draws on.";
    throw new HeddleError("InvalidArgument", `${stranger} cannot approve this. ${others}`);
  }

  async #send(path: string, command: ApprovalCommand): Promise<ApprovalView> {
    const { state } = (await this.#host.streams.execute(approvalKind, path, command, this.#origin)).head;
    return state ? this.#view(path, state) : this.get(path);
  }

  async #view(path: string, approval: Approval & Recording): Promise<ApprovalView> {
    const candidates = await this.#candidates(approval, approval.reads);
    return { path, ...copyOf<Approval>(withoutRecord(approval)), candidates };
  }
}
