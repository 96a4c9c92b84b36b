import type { Spent } from "../../../domain/extensions/bug-fix/budget.ts";
import type { Assessment, Brief } from "../../../domain/extensions/bug-fix/prompts.ts";
import type { Fixing, Model } from "../../../domain/extensions/github/connection.ts";
import type { Remote } from "../github/ports.ts";

/** A patch on a commit, in Base64. It lives in the job's steps, so any host can go on with it. */
export type Change = Readonly<{ parent: string; patch: string; madeAt: string }>;

/** With neither a change nor a fault, the agent has ended well and changed nothing. */
export type Work = Readonly<{ summary: string; change?: Change; fault?: string }>;

/** Records what one call of a model has cost. Tells whether the budget is used up. */
export type Charge = (call: Spent) => Promise<boolean>;

export type Assignment = Readonly<{
  /** The same when the step runs again. */
  key: string;
  brief: Brief;
  parent: string;
  remote: Remote;
  model: Model;
  agent: Pick<Fixing, "agent" | "agentTimeoutMs" | "agentPaths" | "confinement">;
  /** The agent must not see them, even inside a folder that it is shown. */
  secretFiles: readonly string[];
  charge: Charge;
  signal: AbortSignal;
}>;

export type Push = Readonly<{ key: string; remote: Remote; branch: string; change: Change; message: string }>;

export interface FixRunner {
  implement(assignment: Assignment): Promise<Work>;
  review(model: Model, brief: Brief, change: Change, signal: AbortSignal): Promise<Assessment & { spent: Spent }>;
  /** One change always gives the same commit, which is pushed once. Gives null if someone else has moved the branch. */
  push(push: Push): Promise<string | null>;
}

export type OpenFixRunner = () => Promise<FixRunner>;
