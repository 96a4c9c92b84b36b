import { readsOf } from "../../../domain/kernel/access/reads.ts";
import { job } from "../../../domain/kernel/job/decider.ts";
import { flag, flagPath } from "../../../domain/workflow/flag/flag.ts";
import { noticeOf, retryThenFlag } from "../../../domain/workflow/flag/flagging.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { asProcess, type Process } from "../../kernel/processes/process.ts";

export const flaggingProcess = ({ streams }: Kernel, flaggedAlone: ReadonlySet<string>): Process =>
  asProcess(retryThenFlag(flaggedAlone), async (command, origin) => {
    const path = flagPath(command.subject);
    if (command.type !== "Hold") return void (await streams.execute(flag, path, command, origin));
    const parent = await streams.read(job, command.subject);
    const notice = noticeOf(command, readsOf(command.subject, parent.state ?? {}));
    await streams.execute(flag, path, { type: "Hold", notice }, origin);
    // The parent may have succeeded first, when there was nothing to raise.
    const { state, revision } = await streams.read(job, command.subject);
    if (state?.leftChildren) await streams.execute(flag, path, { type: "RaiseHeld", asOf: revision }, origin);
  });
