import { OWNER_ID } from "../../../domain/kernel/access/subjects.ts";
import { approval } from "../../../domain/workflow/approval/decider.ts";
import { byName } from "../../../services/kernel/by-name.ts";
import type { JobDefinition } from "../../../services/kernel/jobs/definition.ts";
import { defineModule, withServices } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import type { Activity } from "../../../services/workflow/approvals/activity.ts";
import type { RequestOptions } from "../../../services/workflow/approvals/approvals.ts";
import { approvalsSeen } from "../../../services/workflow/approvals/changes-seen.ts";
import { executionProcess, executorOf } from "../../../services/workflow/approvals/executor.ts";
import { govern } from "../../../services/workflow/approvals/govern.ts";
import type { ApprovalsHost, Governance } from "../../../services/workflow/approvals/host.ts";
import { approvals } from "../../../services/workflow/approvals/operations.ts";
import { approvalCommands } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Requests, signs and rejects approvals of governed activities. */
    readonly approvals: Facade<typeof approvals>;
  }
}

declare module "../../../services/kernel/modules/options.ts" {
  interface HostOptions {
    /** The governed activities that this host can request and run. */
    readonly governedActivities?: readonly Activity[];
    /** Who may approve their own requests, and how signers re-authenticate. */
    readonly governance?: Partial<Governance>;
  }
}

declare module "../../../services/kernel/jobs/context.ts" {
  interface JobContext {
    /**
     * Requests approval for a governed activity, parks until it has run, and returns its result. Throws a `FinalError`
     * if the request is rejected or the activity fails.
     */
    govern<Input, Result>(
      name: string,
      activity: Activity<Input, Result>,
      input: Input,
      options?: RequestOptions,
    ): Promise<Result>;
  }
}

/** Provides `mesh.approvals`, and runs each governed activity once it has been approved. */
export const approvalsModule = defineModule({
  name: "approvals",
  kinds: [approval],
  operations: { approvals },
  commands: [approvalCommands],
  jobMethods: { govern },
  start(kernel, { governedActivities: given = [], governance }) {
    const requestable = byName("governed activities", given);
    const governedActivities = new Map<string, Activity>();
    const provides = {
      governance: { ...governance, maintainers: governance?.maintainers ?? [OWNER_ID] },
      governedActivities,
      requestable,
      /** Registers an activity. Returns its executor job, which the calling module must list in its `jobs`. */
      governed(activity: Activity): JobDefinition {
        governedActivities.set(activity.name, activity);
        return executorOf(host, activity);
      },
    };
    const host: ApprovalsHost = withServices(kernel, provides);
    return {
      provides,
      jobs: given.map(provides.governed),
      processes: [executionProcess(host)],
      typesSeen: approvalsSeen(host),
    };
  },
});
