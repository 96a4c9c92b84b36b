import { HeddleError, hasCode } from "../../domain/kernel/errors.ts";
import { OWNER } from "../../services/kernel/identities.ts";
import type { Mesh } from "../../services/kernel/mesh.ts";
import type { Acknowledgement, Claim } from "./checker.ts";
import type { Cluster, Member } from "./cluster.ts";
import { type Faults, STORM_MS } from "./faults.ts";
import { Gate, type Order } from "./jobs.ts";
import type { World } from "./world.ts";

const RESEND_AFTER_MS = 3_000;
const GATES = ["default/gate-1", "default/gate-2"];
/** Answers that a resend cannot change. */
const REFUSALS = ["Conflict", "NodeAlreadyExists"] as const;

type Call = (mesh: Mesh, member: Member) => Promise<unknown>;

/** Clients of the SDK. They retry on any host until one answers, and record what was acknowledged. */
export class Clients {
  readonly acknowledgements: Acknowledgement[] = [];
  readonly #world: World;
  readonly #faults: Faults;
  readonly #cluster: Cluster;
  readonly #logLength: () => number;

  constructor(world: World, faults: Faults, cluster: Cluster, logLength: () => number) {
    this.#world = world;
    this.#faults = faults;
    this.#cluster = cluster;
    this.#logLength = logLength;
    // A short window crowds the jobs together.
    const windowMs = world.pick([100, STORM_MS / 10, STORM_MS * 0.8]);
    for (let left = world.between(3, 10); left > 0; left--) {
      world.after(world.between(0, windowMs), () => this.#useJob(`job-${left}`));
    }
    for (const gate of GATES) world.after(world.spanMs(STORM_MS), () => this.#useGate(gate));
  }

  async #useJob(id: string): Promise<void> {
    const world = this.#world;
    const path = `default/_Job/${id}`;
    const type = world.pick([...Object.keys(this.#cluster.members[0].jobs), "keyed"]);
    const order: Order = { gate: world.pick(GATES), key: world.pick(["k", "k", "l"]), waitMs: world.spanMs(10_000) };
    const options = world.chance(0.2) ? { id, delayMs: world.spanMs(5_000) } : { id };
    await this.#send({ kind: "enqueued", path }, (mesh, { jobs }) => mesh.jobs.enqueue(jobs[type], order, options));
    this.#awaitResult(path);

    const signals = type === "signalled" || type === "watching" ? world.between(0, 3) : 0;
    for (let value = 0; value < signals; value++) {
      this.#sendLater({ kind: "signalled", path, value }, (mesh) => mesh.jobs.at(path).signal("go", value));
    }
    const cancels = world.chance(0.3);
    if (cancels) await this.#sendLater({ kind: "cancelled", path }, (mesh) => mesh.jobs.at(path).cancel());
    if (world.chance(cancels || type === "fragile" ? 0.6 : 0.1)) {
      await this.#sendLater({ kind: "retried", path }, (mesh) => mesh.jobs.at(path).retry());
    }
  }

  /** Some gates never open. */
  async #useGate(path: string): Promise<void> {
    await this.#send({ kind: "created", path }, (mesh) => mesh.node(Gate, path).create({ marks: {} }));
    for (const mark of ["painted", "oiled", this.#world.chance(0.8) ? "open" : "locked"]) {
      this.#sendLater({ kind: "marked", path, value: mark }, (mesh) =>
        mesh.node(Gate, path).update(({ marks }) => {
          marks[mark] = true;
        }),
      );
    }
  }

  /** Asks only once, because the job may legitimately wait forever. */
  #awaitResult(path: string): void {
    const sentAt = this.#logLength();
    this.#call((mesh) => mesh.jobs.at(path).result()).then(
      (value) => this.#acknowledge({ kind: "succeeded", path, value }, sentAt),
      throwIfBug,
    );
  }

  async #sendLater(claim: Claim, call: Call): Promise<void> {
    await this.#world.pause(this.#world.spanMs(STORM_MS / 2));
    await this.#send(claim, call);
  }

  /** Resolves at the first answer. Earlier sends that timed out may still take effect, and be acknowledged. */
  #send(claim: Claim, call: Call): Promise<void> {
    return new Promise((resolve) => {
      let cancelResend = () => {};
      const answered = () => {
        cancelResend();
        resolve();
      };
      const send = () => {
        const isDuplicated = this.#faults.strikes("duplicate send", `${claim.kind} ${claim.path}`);
        if (isDuplicated) this.#world.after(this.#world.spanMs(RESEND_AFTER_MS), sendOnce);
        sendOnce();
        cancelResend = this.#world.after(RESEND_AFTER_MS, send);
      };
      const sendOnce = async () => {
        const sentAt = this.#logLength();
        try {
          await this.#call(call);
          this.#acknowledge(claim, sentAt);
          answered();
        } catch (error) {
          if (REFUSALS.some((code) => hasCode(error, code))) answered();
          else throwIfBug(error);
        }
      };
      send();
    });
  }

  async #call(call: Call): Promise<unknown> {
    const member = this.#world.pick(this.#cluster.members);
    await member.host.processes.registered;
    await member.machine.pause(0);
    return call(member.host.meshFor(OWNER), member);
  }

  #acknowledge(claim: Claim, sentAt: number): void {
    this.acknowledgements.push({ ...claim, sentAt, answeredAt: this.#logLength() });
    this.#world.note("acknowledgement", `${claim.kind} ${claim.path}`);
  }
}

function throwIfBug(error: unknown): void {
  const isExpected = error instanceof HeddleError && /^(Unavailable|UnknownOutcome|Closed|JobFailed)$/.test(error.code);
  if (!isExpected) throw error;
}
