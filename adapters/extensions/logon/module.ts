import type { Origin } from "../../../domain/kernel/envelope.ts";
import type { LogonAction } from "../../../services/extensions/logon/actions.ts";
import { Logons } from "../../../services/extensions/logon/logons.ts";
import { mesh } from "../../../services/extensions/logon/operations.ts";
import { byName } from "../../../services/kernel/by-name.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh extends Facade<typeof mesh> {}
}

declare module "../../../services/kernel/modules/options.ts" {
  interface HostOptions {
    /** What `mesh.logon()` runs, beside the actions that are nodes. */
    readonly logonActions?: readonly LogonAction[];
  }
}

export const logonModule = defineModule({
  name: "logon",
  operations: { mesh },
  start(host, { logonActions = [] }) {
    const logons = new Logons(host, byName("logon actions", logonActions));
    return { provides: { logons }, stop: () => logons.stop(), signedIn: (origin: Origin) => logons.logon(origin) };
  },
});
