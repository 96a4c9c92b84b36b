import { type ActivityType, installActivity } from "../../extensions/activities/definition.ts";
import { subscriptionActivity } from "../../extensions/activities/subscription.ts";
import { installCompilation } from "../../extensions/dynamic-types/compilation.ts";
import type { Responder } from "../../extensions/threads/responder.ts";
import { installResponder } from "../../extensions/threads/rounds.ts";
import { checkWatchers, type Watcher } from "../../workflow/watchers/watchers.ts";
import type { Host } from "../host.ts";
import type { Feature } from "./node-runs.ts";

export type FeatureOptions = Readonly<{
  watchers?: readonly Watcher[];
  activityTypes?: readonly ActivityType[];
  /** What answers threads, by name. A thread that names none gets `default`. */
  responders?: Readonly<Record<string, Responder>>;
}>;

/** All on a host that turns a node's request into a job. */
export function installFeatures(
  host: Host,
  { watchers = [], activityTypes = [], responders = {} }: FeatureOptions,
): readonly Feature[] {
  checkWatchers(watchers);
  return [
    installCompilation(host),
    ...[subscriptionActivity(host), ...activityTypes].map((activity) => installActivity(host, activity)),
    ...watchers.map((watcher) => watcher.install(host)),
    ...Object.entries(responders).map(([name, responder]) => installResponder(host, name, responder)),
  ];
}
