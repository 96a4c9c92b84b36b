import { flag, flagPath } from "../../domain/flag/flag.ts";
import { retryThenFlag } from "../../domain/flag/flagging.ts";
import { job } from "../../domain/job/decider.ts";
import type { Host } from "../host.ts";
import { defineProcess, type Process } from "../processes/process.ts";

export const flaggingProcess = ({ streams }: Host): Process =>
  defineProcess(retryThenFlag, async (command, origin) => {
    const path = flagPath(command.subject);
    await streams.execute(flag, path, command, origin);
    if (command.type !== "Hold") return;
    // The parent may have succeeded first, when there was nothing to raise.
    const { state, revision } = await streams.read(job, command.subject);
    if (state?.leftChildren) await streams.execute(flag, path, { type: "RaiseHeld", asOf: revision }, origin);
  });
