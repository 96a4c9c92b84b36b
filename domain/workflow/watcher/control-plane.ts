import { z } from "zod";
import { type Decision, emit, nothing } from "../../kernel/decider.ts";
import { HeddleError } from "../../kernel/errors.ts";
import { isObject } from "../../kernel/json.ts";
import type { NodeBody } from "../../kernel/node/node.ts";
import type { NodeType } from "../../kernel/node/node-type.ts";
import { type PlainNodeEvent, plainNode } from "../../kernel/node/plain-node.ts";
import type { Work } from "../../kernel/node/work.ts";
import { onTransition, type Reaction } from "../../kernel/process-manager.ts";
import { creatorOf, type RunCommand } from "../../kernel/run.ts";
import { type Fault, onNodeChange } from "../../kernel/trigger/node-change.ts";

/** The field that a type needs for `watchControlPlane`. `Running` starts the work, or retries it after a failure. */
export const requestedStatus = z.enum(["Running", "Cancelled"]).optional();

export type Controlled = Readonly<{ requestedStatus?: z.output<typeof requestedStatus> }>;

/**
 * Rejects a type whose `requestedStatus` cannot be set or cannot be cleared. Only plain object schemas can be checked.
 */
export function checkControllable({ name, schema }: NodeType): void {
  if (!(schema instanceof z.ZodObject)) return;
  const field = schema.shape.requestedStatus ?? schema.def.catchall ?? requestedStatus;
  const cleared = z.safeParse(field, undefined);
  const isClearable = !schema.shape.requestedStatus || (cleared.success && !cleared.data);
  if (isClearable && z.safeParse(field, "Running").success) return;
  const advice = "Use the exported field, which is optional and has no default: z.object({ requestedStatus }).";
  throw new HeddleError("InvalidArgument", `A control plane cannot take requests from ${name}. ${advice}`);
}

export type TakeRequest = Readonly<{ type: "TakeRequest"; path: string }>;

export const onRequest = (type: NodeType<Controlled, unknown>): Reaction<TakeRequest | Fault> =>
  onNodeChange(type, ({ path, after }): readonly TakeRequest[] =>
    after?.content.requestedStatus ? [{ type: "TakeRequest", path }] : [],
  );

function answerTo(request: unknown, work: Work | undefined, fresh: Work): Work | undefined {
  if (request === "Cancelled") return work?.status === "Running" ? { ...work, status: "Cancelled" } : undefined;
  if (work?.status === "Running") return undefined;
  if (work?.status !== "Failed" || !work.job) return fresh;
  return { status: "Running", run: work.run, job: work.job, retries: work.retries + 1 };
}

/** Acts on the request and clears it in the same write. `fresh` is the work to start if new work is needed. */
export function takeRequest(node: NodeBody, watcher: string, fresh: Work): Decision<PlainNodeEvent> {
  const { nodeType, content } = node;
  const request = isObject(content) ? content.requestedStatus : undefined;
  const known = node.work?.[watcher];
  // Another host got there first. Any newer request will arrive as its own event.
  if (!request || (known && known.run > fresh.run)) return nothing;
  const cleared = { type: "NodePatched", nodeType, patch: [{ op: "remove", path: "/requestedStatus" }] } as const;
  const work = answerTo(request, known, fresh);
  if (work === fresh && known?.run === fresh.run) return nothing;
  return work ? emit<PlainNodeEvent>(cleared, { type: "NodeWorkReported", nodeType, watcher, work }) : emit(cleared);
}

/** Starts, retries or cancels the job to match the status recorded on the node. */
export const onWorkReported = (watcher: string): Reaction<RunCommand> => ({
  ...onTransition(plainNode, ["NodeWorkReported"], ({ path, event, created }): readonly RunCommand[] => {
    const { status, run, retries } = event.work;
    if (event.watcher !== watcher) return [];
    if (status === "Running") return [{ type: "Enqueue", path, run, retries, as: creatorOf(created) }];
    return status === "Cancelled" ? [{ type: "Cancel", path, run }] : [];
  }),
  mentions: `"watcher":${JSON.stringify(watcher)}`,
});
