import type { Change } from "../../../domain/kernel/audit/changes.ts";
import { oneLine } from "../../../domain/kernel/wording.ts";
import type { HistoryEntry } from "./entries.ts";
import type { ChangeEntry } from "./history.ts";

// How the CLI prints events.

function headline({ at, type, actor, onBehalfOf }: HistoryEntry): string {
  return `${at}  ${type}  by ${onBehalfOf ? `${actor} for ${onBehalfOf}` : actor}`;
}

function describeChange({ at, before, after }: Change): string {
  const [was, is] = [before, after].map((value) => JSON.stringify(value));
  if (was && is) return `~ ${oneLine(at)}: ${was} → ${is}`;
  return `${is ? "+" : "-"} ${oneLine(at)}: ${is ?? was}`;
}

export function describeChanges(entry: ChangeEntry): string {
  const { revision, changes, data, stateFault } = entry;
  const isPatch = "patch" in data || entry.type === "NodeCreated";
  const details = [...(isPatch ? [] : [JSON.stringify(data)]), ...changes.map(describeChange)];
  if (stateFault) details.push(`Its changes are not shown. ${oneLine(stateFault)}`);
  return [`${String(revision).padStart(4)}  ${headline(entry)}`, ...details].join("\n      ");
}

export const describeEvent = (entry: HistoryEntry): string => `${headline(entry)}  ${entry.path}@${entry.revision}`;
