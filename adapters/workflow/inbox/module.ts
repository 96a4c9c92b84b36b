import { flag } from "../../../domain/workflow/flag/flag.ts";
import { inbox as inboxProjection } from "../../../projections/workflow/inbox.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { flaggingProcess } from "../../../services/workflow/inbox/flagging.ts";
import { inbox } from "../../../services/workflow/inbox/inbox.ts";
import { approvalsModule } from "../approvals/module.ts";
import { questionsModule } from "../questions/module.ts";
import { answerCommand } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** The questions, approvals and flags that are waiting for the caller. */
    readonly inbox: Facade<typeof inbox>;
  }
}

/** Provides `mesh.inbox`, which lists the questions, approvals and flags that are waiting for a person. */
export const inboxModule = defineModule({
  name: "inbox",
  operations: { inbox },
  helpGroup: {
    title: "Questions and approvals",
    rank: 40,
    commands: ["inbox", "answer", "approve", "reject", "pick", "dismiss"],
  },
  commands: [answerCommand],
  needs: [approvalsModule, questionsModule],
  kinds: [flag],
  readModels: [inboxProjection],
  start(host) {
    const flaggedAlone = new Set<string>();
    /** A failed job of this type gets a flag of its own, even if it has a parent. */
    const flagAlone = (jobType: string): void => void flaggedAlone.add(jobType);
    return { provides: { flagAlone }, processes: [flaggingProcess(host, flaggedAlone)] };
  },
});
