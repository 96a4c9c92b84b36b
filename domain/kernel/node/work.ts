import type { Failure } from "../job/failure.ts";

/** How the latest request to one watcher stands. Only Heddle writes it. */
export type Work = Readonly<{
  status: "Running" | "Succeeded" | "Failed" | "Cancelled";
  /** The node's revision when the request was made. */
  run: number;
  /** How often its job has been asked to run again. */
  retries: number;
  job?: string | undefined;
  /** A hash of what was asked for. */
  fingerprint?: string | undefined;
  failure?: Failure | undefined;
}>;

/** Reports may come late, twice or from several hosts. Each try ends once, and a later try outranks an earlier. */
export function supersedes(report: Work, known: Work | undefined): boolean {
  if (!known) return true;
  const lead = report.run - known.run || report.retries - known.retries;
  return lead > 0 || (lead === 0 && known.status === "Running" && report.status !== "Running");
}

/** What holds for a node after a move. Its jobs stay behind, and its revisions count from the start again. */
export const carriedWork = (all: Readonly<Record<string, Work>> | undefined): Record<string, Work> | undefined =>
  all &&
  Object.fromEntries(
    Object.entries(all).map(([name, { status, fingerprint, failure }]) => [
      name,
      { status: status === "Running" ? "Cancelled" : status, run: -1, retries: 0, fingerprint, failure },
    ]),
  );
