import { defineModule } from "../../../services/kernel/modules/module.ts";
import { triageProcess } from "../../../services/workflow/triage/triage.ts";

export const triageModule = defineModule({ name: "triage", start: (host) => ({ processes: [triageProcess(host)] }) });
