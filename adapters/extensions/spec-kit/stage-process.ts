import { messageOf } from "../../kernel/public.ts";
import { openLocalStage } from "./local-stage.ts";
import type { StageReply, StageRequest } from "./stage-protocol.ts";

// Hosts a system under test. It has no graceful shutdown, because it is always killed.

let stage: Awaited<ReturnType<typeof openLocalStage>> | undefined;

async function serve(request: StageRequest): Promise<StageReply> {
  try {
    if ("setup" in request) stage = await openLocalStage(request.setup);
    else await stage?.perform(request.call);
    return { nowMs: stage?.now() };
  } catch (error) {
    return { nowMs: stage?.now(), fault: messageOf(error) };
  }
}

process.on("message", async (request: StageRequest) => process.send?.(await serve(request)));
process.on("disconnect", () => process.exit(1));
