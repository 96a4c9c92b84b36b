import type { Origin, Recorded } from "../../../domain/kernel/envelope.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { jobPath } from "../../../domain/kernel/job/job.ts";
import { isSame } from "../../../domain/kernel/json.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import type { Reaction } from "../../../domain/kernel/process-manager.ts";
import { atOnce } from "../../../domain/kernel/trigger/immediate.ts";
import { type Fault, onNodeChange } from "../../../domain/kernel/trigger/node-change.ts";
import { derivedId } from "../derived-id.ts";
import type { JobDefinition } from "../jobs/definition.ts";
import type { JobTrigger } from "../jobs/job-type.ts";
import { ownJobId } from "../jobs/own-ids.ts";
import type { Kernel } from "../kernel.ts";
import { enqueueAbout } from "../processes/node-runs.ts";
import { asProcess, type Process } from "../processes/process.ts";
import { type Group, lineagesOf, slotName } from "./lineages.ts";
import { reportFault } from "./report-work.ts";

/** There is an input for each trigger that fires. */
type Fire = Readonly<{ type: "Fire"; path: string; revision: number; inputs: readonly unknown[]; creator: Origin }>;

const reactionOf = ({ trigger, toInput }: JobTrigger): Reaction<Fire | Fault> =>
  onNodeChange(trigger.type, ({ path, revision, creator, isMove, before, after }): readonly Fire[] => {
    const node = after ?? before;
    if (!node || isMove || !trigger.fires(before?.content ?? null, after?.content ?? null)) return [];
    return [{ type: "Fire", path, revision, creator, inputs: [atOnce(toInput(node), "A trigger's input function")] }];
  });

/** Combines the triggers into one reaction with one `Fire`. They share a node type, so they select the same events. */
function together(reactions: readonly Reaction<Fire | Fault>[]): readonly Reaction<Fire | Fault>[] {
  const react = (occurrence: Recorded): readonly (Fire | Fault)[] => {
    const commands = reactions.flatMap((reaction) => reaction.react(occurrence));
    const fires = commands.filter((command) => command.type === "Fire");
    const faults = commands.filter((command) => command.type === "Fault");
    return fires[0] ? [{ ...fires[0], inputs: fires.flatMap(({ inputs }) => inputs) }, ...faults] : faults;
  };
  return reactions.slice(0, 1).map((first) => ({ ...first, react }));
}

/**
 * Assigns an id to each input that has no job yet. A lineage's triggers may have been in another order when this change
 * was last handled, so existing jobs are matched by input. An unmatched job counts for a trigger whose input was
 * edited.
 */
async function jobsToEnqueue({ streams }: Kernel, slots: readonly string[], { path, revision, inputs }: Fire) {
  const ids = slots.map((slot) => ownJobId(slot, path, revision));
  const read = (id: string) => streams.read(jobKind, jobPath(partitionOf(path), id));
  const jobs = ids.length > 1 ? await Promise.all(ids.map(read)) : [];
  const pending = [...inputs];
  let edited = 0;
  for (const job of jobs.flatMap(({ state }) => state ?? [])) {
    const index = pending.findIndex((input) => isSame(input, job.input));
    if (index < 0) edited++;
    else pending.splice(index, 1);
  }
  const free = ids.filter((_, index) => !jobs[index]?.state);
  return free
    .slice(0, Math.max(0, pending.length - edited))
    .map((id, index) => ({ id, input: pending[edited + index] }));
}

function processOf(host: Kernel, definition: JobDefinition, slots: readonly string[], triggers: readonly JobTrigger[]) {
  const manager = {
    name: `${slots[0]}`,
    backfill: triggers.every(({ backfill }) => backfill),
    reactions: together(triggers.map(reactionOf)),
  };
  return asProcess<Fire | Fault>(manager, async (command, origin) => {
    if (command.type === "Fault") return reportFault(host, definition.name, command, origin);
    const { path, revision, creator } = command;
    for (const job of await jobsToEnqueue(host, slots, command)) {
      const failure = await enqueueAbout(host, definition, { path, ...job }, { ...origin, ...creator });
      if (failure) await reportFault(host, definition.name, { type: "Fault", path, revision, failure }, origin);
    }
    return undefined;
  });
}

const groupName = ({ name }: JobDefinition, { trigger }: JobTrigger): string =>
  `trigger/${name}/${trigger.type.name}/${trigger.on}`;

async function processesOf(host: Kernel, definition: JobDefinition, name: string): Promise<readonly Process[]> {
  const all = definition.triggers.filter((one) => groupName(definition, one) === name);
  const declared = all.map(({ trigger, toInput, backfill }) => ({
    source: derivedId(`${trigger.predicate}`, `${toInput}`),
    backfill,
  }));
  const group: Group = { name, job: definition.name, declared };
  return (await lineagesOf(host.log, group)).flatMap(({ slots, triggers }) => {
    const names = slots.map((slot) => slotName(group, slot));
    const members = all.filter((_, place) => triggers.includes(place));
    return members.length > 0 ? processOf(host, definition, names, members) : [];
  });
}

/**
 * Each trigger keeps its checkpoint when others are added, removed or reordered. A new trigger starts at that moment.
 */
export async function triggerProcesses(
  host: Kernel,
  definitions: readonly JobDefinition[],
): Promise<readonly Process[]> {
  const groups = definitions.flatMap((definition) => {
    const names = new Set(definition.triggers.map((one) => groupName(definition, one)));
    return [...names].map((name) => processesOf(host, definition, name));
  });
  return (await Promise.all(groups)).flat();
}
