import { type Checks, check, ok, warning } from "../../kernel/public.ts";
import { SANDBOX_ADVICE, sandboxObstacle } from "./sandbox.ts";

/** A missing sandbox is only a warning, because only hosts that fix bugs need one. */
export const checks: Checks = () => [
  check("agent sandbox", SANDBOX_ADVICE, async () => {
    const obstacle = await sandboxObstacle();
    return obstacle
      ? warning(`No fixing agent will start here, because it cannot be confined. ${obstacle}`, SANDBOX_ADVICE)
      : ok("Bubblewrap can confine a fixing agent.");
  }),
];
