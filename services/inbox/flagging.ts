import { readsOf } from "../../domain/access/reads.ts";
import { flag, flagPath } from "../../domain/flag/flag.ts";
import { noticeOf, retryThenFlag } from "../../domain/flag/flagging.ts";
import { job } from "../../domain/job/decider.ts";
import type { Host } from "../host.ts";
import { defineProcess, type Process } from "../processes/process.ts";

export const flaggingProcess = ({ streams }: Host): Process =>
  defineProcess(retryThenFlag, async (command, origin) => {
    const path = flagPath(command.subject);
    if (command.type !== "Hold") return void (await streams.execute(flag, path, command, origin));
    const parent = await streams.read(job, command.subject);
    const notice = noticeOf(command, readsOf(command.subject, parent.state ?? {}));
    await streams.execute(flag, path, { type: "Hold", notice }, origin);
    // The parent may have succeeded first, when there was nothing to raise.
    const { state, revision } = await streams.read(job, command.subject);
    if (state?.leftChildren) await streams.execute(flag, path, { type: "RaiseHeld", asOf: revision }, origin);
  });
