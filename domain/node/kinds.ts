import { accessKinds } from "../access/kinds.ts";
import { activity } from "../activity/activity.ts";
import { partAnnotation } from "../annotation/annotation.ts";
import { approval } from "../approval/decider.ts";
import { storageBinding } from "../binding/binding.ts";
import { correlation } from "../correlation/decider.ts";
import { seenId } from "../correlation/seen.ts";
import { document } from "../document/document.ts";
import { documentPart } from "../document/part-kind.ts";
import { durableItems, keyNote } from "../durable-stream/items.ts";
import { subscription } from "../durable-stream/subscription.ts";
import { dynamicType } from "../dynamic-type/dynamic-type.ts";
import { release } from "../dynamic-type/release.ts";
import { HeddleError } from "../errors.ts";
import { flag } from "../flag/flag.ts";
import { instance } from "../instance/instance.ts";
import { job } from "../job/decider.ts";
import { jobLog } from "../job/job-log.ts";
import { logVectors } from "../job/log-vectors.ts";
import { learner } from "../learning/learner.ts";
import { embedders } from "../models/embedders.ts";
import { outage } from "../models/outage.ts";
import { residency } from "../models/residency.ts";
import { question } from "../question/question.ts";
import { queue } from "../queue/queue.ts";
import { account } from "../sign-in/account.ts";
import { credential } from "../sign-in/credential.ts";
import { termKinds } from "../taxonomy/term.ts";
import { thread } from "../thread/decider.ts";
import { schedule } from "../trigger/schedule.ts";
import type { NodeKind } from "./node.ts";
import type { NodeType } from "./node-type.ts";
import { opening } from "./opening.ts";
import { plainNode } from "./plain-node.ts";

const builtInKinds: readonly NodeKind[] = [
  ...accessKinds,
  job,
  document,
  documentPart,
  partAnnotation,
  learner,
  ...Object.values(termKinds),
  queue,
  jobLog,
  logVectors,
  instance,
  storageBinding,
  residency,
  embedders,
  outage,
  question,
  approval,
  correlation,
  seenId,
  flag,
  opening,
  durableItems,
  keyNote,
  subscription,
  schedule,
  activity,
  thread,
  dynamicType,
  release,
  credential,
  account,
];

export const nodeKinds: readonly NodeKind[] = [...builtInKinds, plainNode];

export const kindOf = (path: string): NodeKind => builtInKinds.find((kind) => kind.owns(path)) ?? plainNode;

const BUILT_IN_NAMES = new Set(builtInKinds.map(({ nodeType }) => nodeType?.toLowerCase()));

export const isBuiltInName = (name: string): boolean => BUILT_IN_NAMES.has(name.toLowerCase());

/** A user's node must not pass for a job or a grant, not even in a query, where case is ignored. */
export function checkNotBuiltIn({ name }: NodeType): void {
  if (!isBuiltInName(name)) return;
  throw new HeddleError("InvalidNodeType", `${name} is the name of a built-in node type. Give yours another.`);
}
