import type { Kernel } from "../../kernel/kernel.ts";
import type { Activity } from "./activity.ts";

/** Approval settings. They are host configuration rather than a node, so that no user can edit them. */
export type Governance = Readonly<{
  /** The users who may approve their own requests. Default: `owner`. */
  maintainers: readonly string[];
  /** Checks a password, a one-time code or the like, for activities that need re-authentication. */
  verifyIdentity?: ((user: string, proof: string) => boolean | Promise<boolean>) | undefined;
}>;

export type ApprovalsHost = Kernel &
  Readonly<{
    governance: Governance;
    governedActivities: ReadonlyMap<string, Activity>;
    /** The activities that a remote caller may name. */
    requestable: ReadonlyMap<string, Activity>;
  }>;
