import type { Mesh } from "../../../services/mesh.ts";
import { access, tokens } from "./access.ts";
import { activities, webhooks } from "./activities.ts";
import { audit } from "./audit.ts";
import { documents } from "./documents.ts";
import { durableStream } from "./durable-streams.ts";
import { approvals, correlations, inbox } from "./flows.ts";
import { jobHandle, jobs, queues } from "./jobs.ts";
import { labels, taxonomy } from "./labels.ts";
import { mesh } from "./mesh.ts";
import { models } from "./models.ts";
import { nodeHandle, nodes } from "./nodes.ts";
import type { Entry, Operation } from "./operation.ts";
import { storage } from "./storage.ts";
import { threads } from "./threads.ts";
import { types } from "./types.ts";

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
