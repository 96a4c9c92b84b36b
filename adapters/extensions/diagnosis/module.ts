import { passJob } from "../../../services/extensions/diagnosis/pass.ts";
import { defineModule } from "../../kernel/public.ts";
import { diagnosisCommands } from "./commands.ts";

/** Monitors running instances, and files issues for their faults. */
export const diagnosisModule = defineModule({
  name: "diagnosis",
  commands: [diagnosisCommands],
  start: () => ({ jobs: [passJob(async () => (await import("./instruments.ts")).instruments)] }),
});
