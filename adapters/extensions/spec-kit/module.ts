import { specRunJob } from "../../../services/extensions/spec-kit/run.ts";
import { defineModule } from "../../kernel/public.ts";
import { specCommands } from "./commands.ts";
import { openForkedStage } from "./forked-stage.ts";

/** Provides `heddle spec`, which runs test scenarios against a temporary host. */
export const specKitModule = defineModule({
  name: "spec-kit",
  commands: [specCommands],
  start: (_, { eventStoreUrl }) => ({ jobs: [specRunJob((scenario) => openForkedStage(scenario, eventStoreUrl))] }),
});
