import type { Core } from "../core.ts";
import { parseDigest } from "./digest.ts";
import { describeFault, Inspector, readHistory, wasErased } from "./inspector.ts";

/** The result of verifying the log. */
export type Verification = Readonly<{
  ok: boolean;
  events: number;
  /** A hash of these events in order, which is the same in any copy of the log. Store it outside the log. */
  digest: string;
  /** The first 100 problems found. */
  problems: readonly string[];
}>;

const PROBLEMS_MAX = 100;

/**
 * Checks each stream's hash chain and the content that events commit. With an earlier digest, also checks that the log
 * only grew.
 */
export async function verify(
  host: Pick<Core, "log" | "kinds">,
  earlierDigest: string | undefined,
): Promise<Verification> {
  const earlier = earlierDigest === undefined ? undefined : parseDigest(earlierDigest);
  const inspector = new Inspector(host);
  const { digest } = inspector;
  const problems: string[] = [];
  let digestAtEarlier = `${digest}`;

  for await (const records of readHistory(host)) {
    for (const record of records) {
      const finding = await inspector.inspect(record);
      const isMissing = finding.content === null && !(await wasErased(host, record));
      const fault = isMissing ? "the content that it commits is missing" : finding.fault;
      if (fault && problems.length < PROBLEMS_MAX) problems.push(describeFault(record, fault));
      if (digest.events === earlier?.events) digestAtEarlier = `${digest}`;
    }
  }
  if (earlier && digestAtEarlier !== earlier.digest) {
    problems.unshift(
      digest.events < earlier.events
        ? `The digest covers ${earlier.events} events, but the log has only ${digest.events}.`
        : `The first ${earlier.events} events do not match the digest.`,
    );
  }
  return { ok: problems.length === 0, events: digest.events, digest: `${digest}`, problems };
}
