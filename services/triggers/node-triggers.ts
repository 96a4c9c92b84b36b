import type { Origin } from "../../domain/envelope.ts";
import { type Fault, onNodeChange } from "../../domain/trigger/node-change.ts";
import type { Host } from "../host.ts";
import type { JobDefinition, JobTrigger } from "../jobs/definition.ts";
import { ownJobId } from "../jobs/own-ids.ts";
import { enqueueAbout } from "../processes/node-runs.ts";
import { defineProcess, type Process } from "../processes/process.ts";
import { reportFault } from "../watchers/report-work.ts";

type Fire = Readonly<{ type: "Fire"; path: string; revision: number; input: unknown; creator: Origin }>;

function processOf(host: Host, definition: JobDefinition, name: string, { trigger, toInput, backfill }: JobTrigger) {
  const reaction = onNodeChange(trigger.type, ({ path, revision, creator, isMove, before, after }): readonly Fire[] => {
    const node = after ?? before;
    if (!node || isMove || !trigger.fires(before?.content ?? null, after?.content ?? null)) return [];
    return [{ type: "Fire", path, revision, creator, input: toInput(node) }];
  });
  return defineProcess<Fire | Fault>({ name, backfill, reactions: [reaction] }, async (command, origin) => {
    const { path, revision } = command;
    const id = ownJobId(name, path, revision);
    const failure =
      command.type === "Fault"
        ? command.failure
        : await enqueueAbout(host, definition, { path, id, input: command.input }, { ...origin, ...command.creator });
    if (failure) await reportFault(host, definition.name, { type: "Fault", path, revision, failure }, origin);
  });
}

/** Each trigger has a checkpoint of its own, so one that is added later begins then. */
export function triggerProcesses(host: Host, definition: JobDefinition): readonly Process[] {
  const counts = new Map<string, number>();
  return definition.triggers.map((one) => {
    const kind = `trigger/${definition.name}/${one.trigger.type.name}/${one.trigger.on}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return processOf(host, definition, `${kind}/${counts.get(kind)}`, one);
  });
}
