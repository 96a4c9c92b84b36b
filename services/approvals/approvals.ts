import { randomUUID } from "node:crypto";
import { z } from "zod";
import { AccessDeniedError } from "../../domain/access/permissions.ts";
import { type Approval, approvalPath, executorPath, type Proposal } from "../../domain/approval/approval.ts";
import { type ApprovalCommand, approval as approvalKind } from "../../domain/approval/decider.ts";
import type { Origin } from "../../domain/envelope.ts";
import { HeddleError } from "../../domain/errors.ts";
import { parseArgument } from "../../domain/parse-argument.ts";
import { parsePath, parseSegment, partitionOf } from "../../domain/path.ts";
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
    const requester = { actor: this.#requester, token: this.#origin.token };
    const proposal = await propose(this.#host, known, asJson(input, "An activity's input"), requester);
    const approvers = options.approvers && (await this.#eligible(proposal, options.approvers));
    const id = parseSegment(options.id ?? randomUUID(), "request id");
    const path = parsePath(approvalPath(partitionOf(proposal.signerNeeds.path), id));
    const filed = await this.#send(path, { type: "Request", proposal, hash: hashOfProposal(proposal) });
    return approvers && filed.approvers.length === 0 && filed.status === "pending"
      ? this.#send(path, { type: "Pick", approvers })
      : filed;
  }

  /** For its requester and approvers, and whoever can read its partition. */
  async get(approval: string): Promise<ApprovalView> {
    const path = parsePath(approval);
    const { access, streams } = this.#host;
    const { state } = await streams.read(approvalKind, path);
    const isParty = state && (state.requester === this.#requester || state.approvers.includes(this.#origin.actor));
    if (!isParty || !(await access.isActive(this.#origin))) await access.require(this.#origin, "Read", path);
    if (!state) throw new HeddleError("NodeNotFound", `There is no approval at ${path}.`);
    return this.#view(path, state);
  }

  /** The requester says which candidates are asked to sign, in place of any picked before. */
  async pick(approval: string, approvers: readonly string[]): Promise<ApprovalView> {
    const found = await this.get(approval);
    if (found.requester !== this.#requester) {
      throw new HeddleError("AccessDenied", `Only ${found.requester} picks who approves ${found.path}.`);
    }
    return this.#send(found.path, { type: "Pick", approvers: await this.#eligible(found, approvers) });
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

  async #forSigner(approval: string): Promise<ApprovalView> {
    const { onBehalfOf, cause } = this.#origin;
    if (onBehalfOf || cause)
      throw new HeddleError("AccessDenied", "A person signs by themselves, never through a job.");
    const found = await this.get(approval);
    await requireNeed(this.#host, this.#origin, found.signerNeeds);
    return found;
  }

  async #candidates({ signerNeeds, requester }: Proposal): Promise<readonly string[]> {
    const holders = await this.#host.access.holders(signerNeeds.permission, signerNeeds.path);
    return holders.filter((id) => id !== requester || this.#host.governance.maintainers.includes(id));
  }

  async #eligible(proposal: Proposal, picked: readonly string[]): Promise<readonly string[]> {
    const approvers = [
      ...new Set(parseArgument(z.array(z.string().normalize()).min(1), picked, "The list of approvers")),
    ];
    const candidates = await this.#candidates(proposal);
    const stranger = approvers.find((id) => !candidates.includes(id));
    if (stranger === undefined) return approvers;
    const others =
      candidates.length > 0 ? `The candidates are ${candidates.join(", ")}.` : "Nobody else holds the right.";
    throw new HeddleError("InvalidArgument", `${stranger} cannot approve this. ${others}`);
  }

  async #send(path: string, command: ApprovalCommand): Promise<ApprovalView> {
    const { state } = (await this.#host.streams.execute(approvalKind, path, command, this.#origin)).head;
    return state ? this.#view(path, state) : this.get(path);
  }

  async #view(path: string, approval: Approval): Promise<ApprovalView> {
    return { path, ...copyOf<Approval>(approval), candidates: await this.#candidates(approval) };
  }
}
