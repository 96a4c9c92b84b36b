import { z } from "zod";
import { faultIn } from "../../../domain/extensions/diagnosis/log-entry.ts";
import { templateOf } from "../../../domain/extensions/diagnosis/log-signatures.ts";
import type { LokiSettings } from "../../../domain/extensions/diagnosis/settings.ts";
import { plainName, type Symptom, tally } from "../../../domain/extensions/diagnosis/symptom.ts";
import type { Instruments } from "../../../services/extensions/diagnosis/instruments.ts";
import { askFor } from "./request.ts";

const NS_PER_MS = 1_000_000n;
/** Under Loki's default limit of 5,000, and few enough not to hold up the host's event loop. */
const PAGE_LINES = 1_000;
const LINES_MAX = 200_000;
const SIGNATURES_MAX = 2_000;
/** Lines reach Loki a little later than their timestamps. */
const LAG_MS = 60_000;

const answer = z.object({
  data: z.object({
    resultType: z.literal("streams"),
    result: z.array(
      z.object({
        stream: z.record(z.string(), z.string()),
        values: z.array(z.tuple([z.string().regex(/^\d+$/), z.string()], z.unknown())),
      }),
    ),
  }),
});

type Entry = Readonly<{ ns: bigint; line: string; labels: Readonly<Record<string, string>> }>;

const identityOf = ({ line, labels }: Entry): string => JSON.stringify([labels, line]);

/**
 * Yields the oldest entry first. A page may end partway through the lines of one timestamp, so the next page starts at
 * that timestamp and skips the lines already seen.
 */
async function* entriesOf(settings: LokiSettings, fromMs: number, untilMs: number, signal: AbortSignal) {
  const end = BigInt(untilMs) * NS_PER_MS;
  const headers = settings.tenant ? { "x-scope-orgid": settings.tenant } : undefined;
  let seen = new Set<string>();
  for (let start = BigInt(fromMs) * NS_PER_MS; start < end; ) {
    const query = {
      query: settings.query,
      start: `${start}`,
      end: `${end}`,
      limit: `${PAGE_LINES}`,
      direction: "forward",
    };
    const { data } = await askFor(answer, settings, { path: "/loki/api/v1/query_range", query, headers, signal });
    const page = data.result
      .flatMap(({ stream, values }) => values.map(([ns, line]): Entry => ({ ns: BigInt(ns), line, labels: stream })))
      .sort((a, b) => Number(a.ns - b.ns));
    yield* page.filter((entry) => entry.ns !== start || !seen.has(identityOf(entry)));
    const last = page[PAGE_LINES - 1]?.ns;
    if (last === undefined) return;
    // If one timestamp fills a whole page, Loki cannot return its remaining lines, so move past it.
    start = last > start ? last : start + 1n;
    seen = new Set(page.filter(({ ns }) => ns === start).map(identityOf));
  }
}

export const logs: Instruments["logs"] = async (settings, { sinceMs, nowMs, signal }) => {
  const untilMs = Math.max(sinceMs, nowMs - LAG_MS);
  const all = new Map<string, Symptom>();
  let [lines, faults] = [0, 0];
  const seenThrough = (throughMs: number, note = "") => ({
    symptoms: [...all.values()],
    throughMs,
    extent: `Lines: ${lines}, of which ${faults} report a fault.${note}`,
  });
  for await (const { ns, line, labels } of entriesOf(settings, sinceMs, untilMs, signal)) {
    const lastSeenMs = Number(ns / NS_PER_MS);
    if (lines === LINES_MAX || all.size === SIGNATURES_MAX) {
      const seen = seenThrough(Math.max(lastSeenMs, sinceMs + 1), " The rest is left to the next pass.");
      return { ...seen, unknown: "The log grows faster than it is read. Narrow loki.query, or lower everyMinutes." };
    }
    lines++;
    // Loki's detected_level is a guess from any "error" in the line, and is not used.
    const fault = faultIn(line, labels.level ?? labels.severity_text);
    if (!fault) continue;
    faults++;
    const where = plainName(labels.app ?? labels.service_name ?? labels.container ?? labels.job);
    tally(all, { source: "logs", where, what: templateOf(fault), count: 1, lastSeenMs });
  }
  return seenThrough(untilMs);
};
