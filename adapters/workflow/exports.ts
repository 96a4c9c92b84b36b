// What this group adds to "heddle".

export { requestedStatus } from "../../domain/workflow/watcher/control-plane.ts";
export type { ApprovalView } from "../../services/workflow/approvals/approvals.ts";
export type { Consumer } from "../../services/workflow/durable-streams/consumer.ts";
export type { DurableStream, StreamStatus } from "../../services/workflow/durable-streams/durable-stream.ts";
export type { StreamItem } from "../../services/workflow/durable-streams/items.ts";
export type { Delivery } from "../../services/workflow/durable-streams/subscribers.ts";
export type { InboxItem } from "../../services/workflow/inbox/items.ts";
export { type Activity, type ArtifactEvent, defineGovernedActivity } from "../../services/workflow/public.ts";
export { type Watcher, watchControlPlane, watchSubmission } from "../../services/workflow/watchers/watchers.ts";
