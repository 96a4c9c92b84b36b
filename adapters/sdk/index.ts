export { z } from "zod";
export type { CorrectionRequest } from "../../domain/documents/annotation/requests.ts";
export type { Picture } from "../../domain/documents/document/picture.ts";
export type { DocumentFilters } from "../../domain/documents/search/filters.ts";
export type { Activity as ActivityState } from "../../domain/extensions/activity/activity.ts";
export { WebhookDelivery } from "../../domain/extensions/activity/webhook.ts";
export type { DynamicType } from "../../domain/extensions/dynamic-type/dynamic-type.ts";
export type { Finding } from "../../domain/extensions/finding/finding.ts";
export type { RepositorySettings } from "../../domain/extensions/github/connection.ts";
export { LogonActionNode, UserProfile } from "../../domain/extensions/logon/logon.ts";
export type { Message, Thread } from "../../domain/extensions/thread/thread.ts";
export { AccessDeniedError, ALL as ALL_PERMISSIONS, type Permission } from "../../domain/kernel/access/permissions.ts";
export { defineAggregate, refuse } from "../../domain/kernel/aggregate/define.ts";
export type {
  Aggregate,
  CommandOf,
  EventOf,
  EventSelection,
  RecordedEvent,
  StateOf,
} from "../../domain/kernel/aggregate/definition.ts";
export type { Blocker } from "../../domain/kernel/job/blocker.ts";
export type { Condition } from "../../domain/kernel/job/wait.ts";
export type { JsonPatch, MergePatch, Recipe } from "../../domain/kernel/node/edits.ts";
export type { MeshNode, NodeDetails, NodeState } from "../../domain/kernel/node/node.ts";
export type { Work } from "../../domain/kernel/node/work.ts";
export type { Misfit, QueryResult } from "../../domain/kernel/query/result.ts";
export type { SelectedNode } from "../../domain/kernel/query/selection.ts";
export { quote } from "../../domain/kernel/query/terms.ts";
export { requestedStatus } from "../../domain/workflow/watcher/control-plane.ts";
export { everyItem, type Page } from "../../projections/kernel/page.ts";
export type { BindingStatus, FolderOptions, IngestOptions } from "../../services/documents/ingestion/bindings.ts";
export type { IngestProgress } from "../../services/documents/ingestion/run-to-end.ts";
export type { IngestSummary } from "../../services/documents/ingestion/summary.ts";
export type { AnnotationView } from "../../services/documents/labels/annotations.ts";
export type { HeadsView, LabelsView } from "../../services/documents/labels/labels.ts";
export type { ReviewItem } from "../../services/documents/labels/review.ts";
export type { DocumentView } from "../../services/documents/reading/documents.ts";
export type { PartAnswer, PartView } from "../../services/documents/reading/parts.ts";
export type { LogHit, PartHit, SearchHit } from "../../services/documents/reading/search.ts";
export type { TaxonomyView, TermView } from "../../services/documents/taxonomy/taxonomy.ts";
export { type ActivityType, defineActivityType } from "../../services/extensions/activities/definition.ts";
export { fileFinding } from "../../services/extensions/finding/findings.ts";
export { defineLogonAction, type LogonAction } from "../../services/extensions/logon/actions.ts";
export type { LogonReport } from "../../services/extensions/logon/logons.ts";
export type { Responder, Round } from "../../services/extensions/threads/responder.ts";
export type { ChangeEntry, HistoryEntry } from "../../services/kernel/audit/audit.ts";
export { BlockedError } from "../../services/kernel/jobs/blocked.ts";
export type { JobBuilder } from "../../services/kernel/jobs/definition.ts";
export type { JobApi as JobHandle } from "../../services/kernel/jobs/jobs.ts";
export type { ImportOutcome, ImportSummary, NewNode } from "../../services/kernel/nodes/nodes.ts";
export {
  defineJob,
  defineNodeType,
  derivedId,
  type ErrorCode,
  FinalError,
  HeddleError,
  hasCode,
  type Job,
  type JobContext,
  type JobDefinition,
  type JobStatus,
  type Mesh,
  messageOf,
  type NodeHandle,
  type NodeType,
  parseArgument,
  secretReference,
  type WaitOutcome,
} from "../../services/kernel/public.ts";
export type { QueryPage } from "../../services/kernel/queries/paged.ts";
export type { ApprovalView } from "../../services/workflow/approvals/approvals.ts";
export type { Consumer } from "../../services/workflow/durable-streams/consumer.ts";
export type { DurableStream, StreamStatus } from "../../services/workflow/durable-streams/durable-stream.ts";
export type { StreamItem } from "../../services/workflow/durable-streams/items.ts";
export type { Delivery } from "../../services/workflow/durable-streams/subscribers.ts";
export type { InboxItem } from "../../services/workflow/inbox/items.ts";
export { type Activity, type ArtifactEvent, defineGovernedActivity } from "../../services/workflow/public.ts";
export { type Watcher, watchControlPlane, watchSubmission } from "../../services/workflow/watchers/watchers.ts";
export { type ConnectOptions, connectMesh, type RemoteMesh } from "../client/connect-mesh.ts";
export type { JobApi, MeshApi, NodeApi, StreamApi } from "../client/mesh-api.ts";
export type { RemoteModels } from "../documents/remote-models/settings.ts";
export type { Stores } from "../documents/storage/store-settings.ts";
export { connectRepository } from "../extensions/github/repositories.ts";
export { openAiResponder } from "../extensions/responders/openai.ts";
export type { ServeOptions, Server } from "../http/server.ts";
export type * from "../modules.ts";
export { openMesh } from "./open-mesh.ts";
export type { MeshOptions, OpenMesh } from "./owners-mesh.ts";
