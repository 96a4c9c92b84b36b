import { storage } from "../../../services/documents/ingestion/operations.ts";
import { labels, taxonomy } from "../../../services/documents/labels/operations.ts";
import { models } from "../../../services/documents/models/operations.ts";
import { documents } from "../../../services/documents/reading/operations.ts";
import { activities, webhooks } from "../../../services/extensions/activities/operations.ts";
import { types } from "../../../services/extensions/dynamic-types/operations.ts";
import { threads } from "../../../services/extensions/threads/operations.ts";
import { access, tokens } from "../../../services/kernel/access/operations.ts";
import { audit } from "../../../services/kernel/audit/operations.ts";
import { jobHandle, jobs, queues } from "../../../services/kernel/jobs/operations.ts";
import type { Mesh } from "../../../services/kernel/mesh.ts";
import type { Entry, Operation } from "../../../services/kernel/modules/operation.ts";
import { nodeHandle, nodes } from "../../../services/kernel/nodes/operations.ts";
import { mesh } from "../../../services/kernel/queries/operations.ts";
import { durableStream } from "../../../services/workflow/durable-streams/operations.ts";
import { approvals, correlations, inbox } from "../../../services/workflow/inbox/operations.ts";

export type Entries = Readonly<Record<string, Entry>>;

export type FacadeName = Exclude<keyof Mesh, keyof typeof mesh>;

/** A member of the mesh that has no table here, and no entry among the mesh's own methods, does not compile. */
export const FACADES: Readonly<Record<FacadeName, Entries>> = {
  nodes,
  jobs,
  queues,
  inbox,
  approvals,
  correlations,
  storage,
  documents,
  taxonomy,
  labels,
  models,
  audit,
  access,
  tokens,
  activities,
  webhooks,
  threads,
  types,
};

const SUBJECTS: Readonly<Record<string, Entries>> = {
  mesh,
  node: nodeHandle,
  job: jobHandle,
  stream: durableStream,
  ...FACADES,
};

/** By names such as `jobs.list`, which are also their ids in the OpenAPI document. */
export const OPERATIONS: ReadonlyMap<string, Operation> = new Map(
  Object.entries(SUBJECTS).flatMap(([subject, entries]) =>
    Object.entries(entries).flatMap(([member, entry]) => ("run" in entry ? [[`${subject}.${member}`, entry]] : [])),
  ),
);
