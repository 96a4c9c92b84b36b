import type { Kernel } from "../../kernel/kernel.ts";
import type { Activity } from "./activity.ts";
import type { Governance } from "./approvals.ts";

export type ApprovalsHost = Kernel &
  Readonly<{
    governance: Governance;
    governedActivities: ReadonlyMap<string, Activity> /** Those that a remote caller may name. */;
    requestable: ReadonlyMap<string, Activity>;
  }>;
