import type { ErrorCode } from "../errors.ts";
import { refuseUnknownOptions } from "../parse-argument.ts";
import type { NodeDetails } from "./node.ts";

/** A node to create, as plain data. The host must have loaded its type. */
export type NewNode = NodeDetails & Readonly<{ path: string; nodeType: string; content: unknown }>;

export type NewNodes = AsyncIterable<NewNode> | Iterable<NewNode>;

/** What an import did with one node. `index` counts from 0. A node is skipped if its path is taken. */
export type ImportOutcome = Readonly<{ index: number; path: string }> &
  Readonly<{ outcome: "created" | "skipped" } | { outcome: "refused"; code: ErrorCode; message: string }>;

/** How many nodes an import created, skipped and refused. */
export type ImportSummary = Readonly<Record<ImportOutcome["outcome"], number>>;

export type ImportOptions = Readonly<{
  /** Called for each node, in order. The import waits for a promise that it returns. */
  onOutcome?: (outcome: ImportOutcome) => unknown;
}>;

/** Runs an import, passes each outcome on to the caller and counts them. */
export async function tallied(
  options: ImportOptions | undefined,
  run: (report: (outcome: ImportOutcome) => unknown) => Promise<void>,
): Promise<ImportSummary> {
  refuseUnknownOptions(options, ["onOutcome"]);
  const summary = { created: 0, skipped: 0, refused: 0 };
  await run((outcome) => {
    summary[outcome.outcome]++;
    return options?.onOutcome?.(outcome);
  });
  return summary;
}
