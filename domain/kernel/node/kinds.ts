import { partAnnotation } from "../../documents/annotation/annotation.ts";
import { storageBinding } from "../../documents/binding/binding.ts";
import { document } from "../../documents/document/document.ts";
import { documentPart } from "../../documents/document/part-kind.ts";
import { learner } from "../../documents/learning/learner.ts";
import { embedders } from "../../documents/models/embedders.ts";
import { outage } from "../../documents/models/outage.ts";
import { residency } from "../../documents/models/residency.ts";
import { logVectors } from "../../documents/search/log-vectors.ts";
import { termKinds } from "../../documents/taxonomy/term.ts";
import { activity } from "../../extensions/activity/activity.ts";
import { dynamicType } from "../../extensions/dynamic-type/dynamic-type.ts";
import { release } from "../../extensions/dynamic-type/release.ts";
import { thread } from "../../extensions/thread/decider.ts";
import { approval } from "../../workflow/approval/decider.ts";
import { correlation } from "../../workflow/correlation/decider.ts";
import { seenId } from "../../workflow/correlation/seen.ts";
import { durableItems, keyNote } from "../../workflow/durable-stream/items.ts";
import { subscription } from "../../workflow/durable-stream/subscription.ts";
import { flag } from "../../workflow/flag/flag.ts";
import { question } from "../../workflow/question/question.ts";
import { accessKinds } from "../access/kinds.ts";
import { HeddleError } from "../errors.ts";
import { instance } from "../instance/instance.ts";
import { job } from "../job/decider.ts";
import { jobLog } from "../job/job-log.ts";
import { queue } from "../queue/queue.ts";
import { account } from "../sign-in/account.ts";
import { credential } from "../sign-in/credential.ts";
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
