import { AccessDeniedError } from "../../domain/access/permissions.ts";
import { type Reads, withheldMessage } from "../../domain/access/reads.ts";
import { approval as approvalKind } from "../../domain/approval/decider.ts";
import type { Origin } from "../../domain/envelope.ts";
import { HeddleError } from "../../domain/errors.ts";
import { flag as flagKind, flagPath } from "../../domain/flag/flag.ts";
import { job as jobKind } from "../../domain/job/decider.ts";
import { hasEnded } from "../../domain/job/job.ts";
import { type Recording, withoutRecord } from "../../domain/node/guarded.ts";
import { parsePath } from "../../domain/path.ts";
import { type Question, question as questionKind } from "../../domain/question/question.ts";
import { type InboxEntry, listInbox } from "../../projections/inbox.ts";
import { type Page, type PageRequest, pageOf } from "../../projections/page.ts";
import type { Host } from "../host.ts";
import { asJson, copyOf } from "../jobs/failures.ts";

export type InboxAction = "answer" | "pick" | "sign" | "reject" | "retry" | "dismiss";

/** `offers` is what this person can do about it. */
export type InboxItem = InboxEntry &
  Readonly<{
    offers: readonly InboxAction[];
    /** It draws on data that this person may not read, and says only that. */
    isWithheld?: true;
  }>;

/** `mesh.inbox`: all that waits for one person. */
export class Inbox {
  readonly #host: Host;
  readonly #origin: Origin;

  constructor(host: Host, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
  }

  /** Open questions, pending approvals and flags, in the order of their paths. */
  async list(request: PageRequest = {}): Promise<Page<InboxItem>> {
    const { access, readModels } = this.#host;
    const { actor } = this.#origin;
    if (!(await access.isActive(this.#origin))) throw new AccessDeniedError(actor, "Read", "an inbox");
    const visibility = await access.visibility(this.#origin);
    const { items, next } = await readModels.query((sql) =>
      pageOf(request, (window) => listInbox(sql, actor, visibility, window)),
    );
    return { items: (await Promise.all(items.map((item) => this.#shown(item)))).flat(), next };
  }

  async question(question: string): Promise<Question> {
    const path = parsePath(question);
    const { state } = await this.#host.streams.read(questionKind, path);
    await this.#host.access.require(this.#origin, "Read", path);
    if (!state) throw new HeddleError("NodeNotFound", `There is no question at ${path}.`);
    return copyOf(withoutRecord(state));
  }

  /** The first answer that fits counts. Sending it again changes nothing. */
  async answer(question: string, answer: unknown): Promise<void> {
    const { streams } = this.#host;
    const { job, status } = await this.question(question);
    const { state: asker } = await streams.read(jobKind, job);
    if (status === "open" && asker && hasEnded(asker)) {
      throw new HeddleError("Conflict", `The job that asked has ended, so nothing awaits an answer.`);
    }
    const command = {
      type: "Answer",
      answer: asJson(answer, "An answer") ?? null,
      reads: this.#origin.reads?.entries,
    } as const;
    await streams.execute(questionKind, parsePath(question), command, this.#origin);
  }

  /** Takes a flagged job or artifact out of the caller's inbox, until there is new trouble with it. */
  async dismiss(subject: string): Promise<void> {
    const path = flagPath(parsePath(subject));
    const { state } = await this.#host.streams.read(flagKind, path);
    await this.#host.access.requireByRules(this.#origin, "Read", path);
    if (state?.person !== this.#origin.actor)
      throw new HeddleError("NodeNotFound", `${subject} is not flagged for you.`);
    await this.#host.streams.execute(flagKind, path, { type: "Dismiss" }, this.#origin);
  }

  /** A withheld question or flag stays in the list, so that no job waits or fails in silence. */
  async #shown(recorded: InboxEntry & Recording): Promise<readonly InboxItem[]> {
    const { reads, ...item } = recorded;
    if (await this.#isShown(item, reads)) {
      this.#origin.reads?.add([item.path, ...(reads ?? [])]);
      return [{ ...item, offers: await this.#offers(item) }];
    }
    const { path, since } = item;
    const notice = withheldMessage(path);
    if (item.kind === "approval") return [];
    if (item.kind === "flag") {
      return [{ ...item, message: notice, held: undefined, isWithheld: true, offers: await this.#offers(item) }];
    }
    const { kind, job, to, status } = item;
    return [{ kind, path, since, job, to, status, question: notice, schema: {}, isWithheld: true, offers: [] }];
  }

  async #isShown(item: InboxEntry, reads: Reads = []): Promise<boolean> {
    const { records } = this.#host.access;
    if (item.kind !== "approval") return records.admits(this.#origin, item.path);
    const { created } = await this.#host.streams.read(approvalKind, item.path);
    if (await records.holdsErased(item.path, { ...item, reads }, created?.at)) return false;
    return item.requester === this.#origin.actor || records.mayReadAll(this.#origin, reads);
  }

  async #offers(item: InboxEntry): Promise<readonly InboxAction[]> {
    const { access, governance } = this.#host;
    const { actor } = this.#origin;
    if (item.kind === "question") return ["answer"];
    if (item.kind === "flag") {
      const mayRetry = item.trouble === "failed" && (await access.allows(this.#origin, "Update", item.path));
      return mayRetry ? ["retry", "dismiss"] : ["dismiss"];
    }
    const { requester, signerNeeds, signatures } = item;
    const isEligible = await access.allows(this.#origin, signerNeeds.permission, signerNeeds.path);
    const hasSigned = signatures.some(
      ({ signer, expiresMs }) => signer === actor && expiresMs > this.#host.clock.now(),
    );
    const maySign = isEligible && !hasSigned && (actor !== requester || governance.maintainers.includes(actor));
    const offers = { pick: actor === requester, sign: maySign, reject: actor === requester || isEligible };
    return (["pick", "sign", "reject"] as const).filter((action) => offers[action]);
  }
}
