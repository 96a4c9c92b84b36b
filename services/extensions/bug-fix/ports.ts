import type { Spent } from "../../../domain/extensions/bug-fix/budget.ts";
import type { Assessment, Brief } from "../../../domain/extensions/bug-fix/prompts.ts";
import type { Fixing, Model } from "../../../domain/extensions/github/connection.ts";
import type { Remote } from "../github/ports.ts";

/** A patch on a commit, in Base64. It is stored in the job's steps, so any host can continue the fix. */
export type Change = Readonly<{ parent: string; patch: string; madeAt: string }>;

/** If it has neither `change` nor `fault`, the agent succeeded without changing anything. */
export type Work = Readonly<{ summary: string; change?: Change; fault?: string }>;

/** Records the cost of one model call. Returns true if the budget is used up. */
export type Charge = (call: Spent) => Promise<boolean>;

export type Assignment = Readonly<{
  /** The step's idempotency key. */
  key: string;
  brief: Brief;
  parent: string;
  remote: Remote;
  model: Model;
  agent: Pick<Fixing, "agent" | "agentTimeoutMs" | "agentPaths" | "confinement">;
  /** Files to hide from the agent, even inside a folder that it can read. */
  secretFiles: readonly string[];
  charge: Charge;
  signal: AbortSignal;
}>;

export type Push = Readonly<{ key: string; remote: Remote; branch: string; change: Change; message: string }>;

export interface FixRunner {
  implement(assignment: Assignment): Promise<Work>;
  review(model: Model, brief: Brief, change: Change, signal: AbortSignal): Promise<Assessment & { spent: Spent }>;
  /** Pushes a change idempotently, and returns its commit. Returns null if someone else has moved the branch. */
  push(push: Push): Promise<string | null>;
}

export type OpenFixRunner = () => Promise<FixRunner>;
