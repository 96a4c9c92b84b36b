import { defineModule } from "../../../services/kernel/modules/module.ts";
import { jobsAndProcesses } from "../../../services/kernel/processes/node-runs.ts";
import { checkWatchers, type Watcher } from "../../../services/workflow/watchers/watchers.ts";

declare module "../../../services/kernel/modules/options.ts" {
  interface HostOptions {
    /** The watchers that this host runs. Create them with `watchSubmission` or `watchControlPlane`. */
    readonly watchers?: readonly Watcher[];
  }
}

/** Runs the `watchers` that the host was opened with. */
export const watchersModule = defineModule({
  name: "watchers",
  start(host, { watchers = [] }) {
    checkWatchers(watchers);
    return jobsAndProcesses(watchers.map((watcher) => watcher.install(host)));
  },
});
