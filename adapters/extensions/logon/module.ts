import type { LogonAction } from "../../../services/extensions/logon/actions.ts";
import { Logons, logonOperations } from "../../../services/extensions/logon/logons.ts";
import { byName, defineModule, type Facade, type Origin } from "../../kernel/public.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh extends Facade<typeof logonOperations> {}
}

declare module "../../../services/kernel/modules/options.ts" {
  interface HostOptions {
    /** The actions that `mesh.logon()` runs, in addition to those stored as nodes. */
    readonly logonActions?: readonly LogonAction[];
  }
}

/** Provides `mesh.logon()`, and runs logon actions when a user signs in. */
export const logonModule = defineModule({
  name: "logon",
  operations: { mesh: logonOperations },
  start(host, { logonActions = [] }) {
    const logons = new Logons(host, byName("logon actions", logonActions));
    return { provides: { logons }, stop: () => logons.stop(), signedIn: (origin: Origin) => logons.logon(origin) };
  },
});
