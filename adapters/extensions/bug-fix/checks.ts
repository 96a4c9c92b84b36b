import { type Checks, check, ok, warning } from "../../kernel/public.ts";
import { SANDBOX_MEND, sandboxObstacle } from "./sandbox.ts";

/** A warning, since only a host that has bugs fixed needs it. */
export const checks: Checks = () => [
  check("agent sandbox", SANDBOX_MEND, async () => {
    const obstacle = await sandboxObstacle();
    return obstacle
      ? warning(`No fixing agent will start here, because it cannot be confined. ${obstacle}`, SANDBOX_MEND)
      : ok("Bubblewrap can confine a fixing agent.");
  }),
];
