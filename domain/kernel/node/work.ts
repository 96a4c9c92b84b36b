import type { Failure } from "../job/failure.ts";

/** The status of the latest request to one watcher. Only Heddle writes it. */
export type Work = Readonly<{
  status: "Running" | "Succeeded" | "Failed" | "Cancelled";
  /** The node's revision when the request was made. */
  run: number;
  /** How many times its job has been retried. */
  retries: number;
  job?: string | undefined;
  /** A hash of what was asked for. */
  fingerprint?: string | undefined;
  failure?: Failure | undefined;
}>;

/**
 * Reports can arrive late, twice or from several hosts. Each try ends once, and a later try overrides an earlier one.
 */
export function supersedes(report: Work, known: Work | undefined): boolean {
  if (!known) return true;
  const lead = report.run - known.run || report.retries - known.retries;
  return lead > 0 || (lead === 0 && known.status === "Running" && report.status !== "Running");
}

/** The work status after a move. The node's jobs do not move with it, and its revisions restart from 0. */
export const carriedWork = (all: Readonly<Record<string, Work>> | undefined): Record<string, Work> | undefined =>
  all &&
  Object.fromEntries(
    Object.entries(all).map(([name, { status, fingerprint, failure }]) => [
      name,
      { status: status === "Running" ? "Cancelled" : status, run: -1, retries: 0, fingerprint, failure },
    ]),
  );
