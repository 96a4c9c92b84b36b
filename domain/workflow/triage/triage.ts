import { waitNameOf } from "../../kernel/job/blocker.ts";
import type { Verdict } from "../../kernel/job/blocking.ts";
import { job } from "../../kernel/job/decider.ts";
import { remedyFor } from "../../kernel/job/remedy.ts";
import { onEvent, type ProcessManager } from "../../kernel/process-manager.ts";

/** Parks each blocked job until its blocker is resolved. */
export const triageUnblock: ProcessManager<Verdict & Readonly<{ job: string }>> = {
  name: "triage-unblock",
  reactions: [
    onEvent(
      job,
      ["JobBlocked"],
      ({
        path,
        event: {
          failure: { blocker },
          epoch,
        },
      }) => [
        blocker.kind === "platform-version"
          ? { type: "RequirePlatform", job: path, epoch, atLeast: blocker.atLeast }
          : { type: "ParkOn", job: path, epoch, wait: { name: waitNameOf(blocker), any: remedyFor(blocker) } },
      ],
    ),
  ],
};
