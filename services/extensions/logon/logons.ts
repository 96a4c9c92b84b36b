import { LRUCache } from "lru-cache";
import { z } from "zod";
import { hasRun, profilePath, UserProfile } from "../../../domain/extensions/logon/logon.ts";
import {
  type Caller,
  call,
  hasCode,
  isService,
  json,
  type Kernel,
  messageOf,
  type Origin,
  text,
} from "../../kernel/public.ts";
import { type LogonAction, type LogonContext, restoreOwnGrant, storedActions } from "./actions.ts";

const BUDGET_MS = 30_000;
const THROTTLE_MS = 300_000;
const USERS_REMEMBERED = 100_000;

type Outcome = Readonly<{ outcome: "done" | "done before" }> | Readonly<{ outcome: "failed"; error: string }>;
type Ended = Outcome & Readonly<{ id: string }>;

/** The outcome of `mesh.logon()`. */
export type LogonReport = Readonly<{
  /** `throttled`: the user's actions began on this host under five minutes ago. */
  status: "finished" | "cut short" | "throttled" | "not a user";
  /** The actions that ended, in the order that they ran. */
  actions: readonly Ended[];
}>;

async function perform({ name, mode, run }: LogonAction, context: LogonContext, host: Kernel): Promise<Outcome> {
  const profile = context.mesh.node(UserProfile, profilePath(context.user));
  // Reading a profile that no longer fits its type throws, and so does changing one.
  const before = mode === "once" ? await profile.get() : undefined;
  if (before && hasRun(before.content, name)) return { outcome: "done before" };
  const change = await run(context);
  if (mode === "always" && !change) return { outcome: "done" };
  context.signal.throwIfAborted();

  if (!before) {
    await profile.create({}).catch((error) => {
      if (!hasCode(error, "NodeAlreadyExists")) throw error;
    });
  }
  const at = new Date(host.clock.now()).toISOString();
  let hasLostRace = false;
  await profile.update((draft) => {
    hasLostRace = mode === "once" && hasRun(draft, name);
    if (hasLostRace) return;
    if (change) change(draft);
    if (mode === "once") draft.logonActions[name] = at;
  });
  return { outcome: hasLostRace ? "done before" : "done" };
}

/** Runs users' logon actions. Nothing that goes wrong in them reaches the caller as an error. */
export class Logons {
  readonly #host: Kernel;
  readonly #inCode: ReadonlyMap<string, LogonAction>;
  readonly #begunMs = new LRUCache<string, number>({ maxSize: USERS_REMEMBERED, sizeCalculation: () => 1 });
  readonly #running = new Set<AbortController>();

  constructor(host: Kernel, inCode: ReadonlyMap<string, LogonAction>) {
    this.#host = host;
    this.#inCode = inCode;
  }

  async logon(origin: Origin): Promise<LogonReport> {
    const { clock, warn } = this.#host;
    const actions: Ended[] = [];
    const budget = new AbortController();
    const cancelBudget = clock.after(BUDGET_MS, () => budget.abort(new Error(`They took over ${BUDGET_MS / 1000} s.`)));
    const aborted = new Promise<never>((_, reject) => {
      budget.signal.addEventListener("abort", () => reject(budget.signal.reason));
    });
    this.#running.add(budget);
    try {
      return { status: await Promise.race([this.#run(origin, budget.signal, actions), aborted]), actions };
    } catch (error) {
      warn(`The logon actions of ${origin.actor} were interrupted`, error);
      return { status: "cut short", actions: [...actions] };
    } finally {
      cancelBudget();
      this.#running.delete(budget);
    }
  }

  stop(): void {
    for (const budget of this.#running) budget.abort(new Error("The mesh was closed."));
  }

  async #run(origin: Origin, signal: AbortSignal, ended: Ended[]): Promise<LogonReport["status"]> {
    const host = this.#host;
    const user = origin.actor;
    if (isService(user) || !(await host.access.isActive(origin))) return "not a user";
    const nowMs = host.clock.monotonicMs();
    if (nowMs - (this.#begunMs.get(user) ?? Number.NEGATIVE_INFINITY) < THROTTLE_MS) return "throttled";
    this.#begunMs.set(user, nowMs);

    const context = { user, mesh: host.meshFor(origin), signal };
    for await (const action of this.#inOrder()) {
      signal.throwIfAborted();
      const outcome = await perform(action, context, host).catch((error): Outcome => {
        signal.throwIfAborted();
        host.warn(`The logon action ${action.name} failed for ${user}`, error);
        return { outcome: "failed", error: messageOf(error) };
      });
      ended.push({ id: action.name, ...outcome });
    }
    return "finished";
  }

  /** The user's grant is restored before the read models are queried, in case they are unavailable. */
  async *#inOrder(): AsyncGenerator<LogonAction> {
    yield restoreOwnGrant(this.#host);
    const stored = (await storedActions(this.#host)).filter(({ name }) => !this.#inCode.has(name));
    yield* [...this.#inCode.values(), ...stored].sort((a, b) => a.order - b.order);
  }
}

export const logonOperations = {
  /** Runs this user's logon actions. It never rejects, so a sign-in can go on without waiting for it. */
  logon: call("POST /logon", {
    summary: "Run the caller's logon actions",
    output: z.object({ status: text, actions: z.array(json) }),
    access: "checked inside",
    isRepeatable: true,
    method:
      ({ host, origin }: Caller<{ logons: Logons }>) =>
      (): Promise<LogonReport> =>
        host.logons.logon(origin),
  }),
};
