import type { Core } from "../core.ts";
import { parseDigest } from "./digest.ts";
import { describeFault, Inspector, readHistory, wasErased } from "./inspector.ts";

export type Verification = Readonly<{
  ok: boolean;
  events: number;
  /** Covers these events in order, and no position, so it holds in any copy of the log. Keep it somewhere else. */
  digest: string;
  /** The first few. */
  problems: readonly string[];
}>;

const PROBLEMS_MAX = 100;

/** Checks each stream's chain of hashes and the content that events commit, and that the log extends an earlier one. */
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
        : `The first ${earlier.events} events are not those of which the digest was taken.`,
    );
  }
  return { ok: problems.length === 0, events: digest.events, digest: `${digest}`, problems };
}
