import { isSame } from "../../../domain/kernel/json.ts";
import { type Assignment, assign, type Declared, type Lineage } from "../../../domain/kernel/trigger/lineage.ts";
import { type EventLog, NO_STREAM } from "../ports/event-log.ts";
import { CHECKPOINT_CATEGORY, Checkpoint } from "../processes/checkpoint.ts";
import { bareRecord, streamOf } from "../streams/records.ts";

/** A job's triggers of one node type and kind. */
export type Group = Readonly<{ name: string; job: string; declared: readonly Declared[] }>;

export const slotName = ({ name }: Group, slot: number | undefined): string => `${name}/${slot}`;

/** Stands for a trigger of which only a checkpoint is left. */
const UNKNOWN_SOURCE = "";

/** If no lineages are recorded, checkpoints are numbered by the triggers' declaration order, as in version 0.1.0. */
async function byPlaces(log: EventLog, group: Group): Promise<readonly Lineage[]> {
  const { declared } = group;
  const starts: Awaited<ReturnType<Checkpoint["start"]>>[] = [];
  do starts.push(await new Checkpoint(log, slotName(group, starts.length + 1)).start());
  while (starts.length <= declared.length || starts.at(-1) !== "none");
  const hasGrown = starts.slice(0, declared.length).includes("none") && starts.some((start) => start !== "none");
  return starts.slice(0, -1).flatMap((start, place): Lineage[] => {
    const [slots, trigger] = [[place + 1], declared[place]];
    if (!trigger) return [{ slots, members: [{ source: UNKNOWN_SOURCE, backfill: false, isRemoved: true }] }];
    if (!hasGrown) return [{ slots, members: [trigger] }];
    // A trigger has been added, and not necessarily last.
    const backfill = start === "forgotten" ? trigger.backfill : start === "backfilled";
    return start === "none" ? [] : [{ slots, members: [{ source: UNKNOWN_SOURCE, backfill }] }];
  });
}

async function inOrderOfCheckpoints(log: EventLog, group: Group, known: readonly Lineage[]) {
  if (known.length < 2) return known;
  const placed = await Promise.all(
    known.map(async (lineage) => ({
      lineage,
      at: await new Checkpoint(log, slotName(group, lineage.slots[0])).load(),
    })),
  );
  return placed.sort((a, b) => Number(a.at - b.at)).map(({ lineage }) => lineage);
}

/** Records the lineages beside the checkpoints, so that an export carries them. It writes only when they change. */
export async function lineagesOf(log: EventLog, group: Group): Promise<readonly Assignment[]> {
  const stream = streamOf(CHECKPOINT_CATEGORY, group.name);
  for (;;) {
    const last = await log.readLast(stream);
    const stored: readonly Lineage[] | undefined = last && JSON.parse(last.data).lineages;
    const known = await inOrderOfCheckpoints(log, group, stored ?? (await byPlaces(log, group)));
    const assignments = assign(group.job, known, group.declared);
    const lineages = assignments.map(({ slots, members }) => ({ slots, members }));
    if (isSame(lineages, stored)) return assignments;
    const record = bareRecord("TriggersDeclared", { lineages });
    if (!(await log.append(stream, last?.revision ?? NO_STREAM, [record])).conflict) return assignments;
  }
}
