import type { Kernel } from "../../kernel/kernel.ts";
import type { Activity } from "./activity.ts";

/** Configuration, and never a node that someone could edit. */
export type Governance = Readonly<{
  /** They may approve their own requests. Default: `owner`. */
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
