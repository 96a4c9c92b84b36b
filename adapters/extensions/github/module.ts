import { randomUUID } from "node:crypto";
import { TRIAGE_SERVICE } from "../../../domain/extensions/github/connection.ts";
import { catchUp } from "../../../services/extensions/github/inbox.ts";
import { defineModule } from "../../kernel/public.ts";
import { approvalsModule } from "../../workflow/public.ts";
import { githubCommands } from "./commands.ts";
import { installTriage } from "./repositories.ts";

/** Triages the issues of connected GitHub repositories, and fixes bugs with an agent. */
export const githubModule = defineModule({
  name: "github",
  needs: [approvalsModule],
  commands: [githubCommands],
  checks: async () => (await import("../bug-fix/checks.ts")).checks,
  async routes(app, host) {
    const triage = host.meshFor({ actor: TRIAGE_SERVICE });
    await catchUp(triage, randomUUID());
    await app.register((await import("./webhook.ts")).webhookRoutes(triage, () => host.clock.now()));
  },
  start(host) {
    const { jobs, governedActivities } = installTriage((actor) => host.meshFor({ actor }), host.data);
    return { jobs: [...jobs, ...governedActivities.map(host.governed)] };
  },
});
