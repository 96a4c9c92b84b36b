import type { Finding } from "../finding/finding.ts";
import { BLIND_MINUTES_MAX, type Trouble } from "./plan.ts";
import type { Settings } from "./settings.ts";

function titleOf({ source, where, what, unknown }: Trouble): string {
  if (unknown) return `could not read ${source} for ${BLIND_MINUTES_MAX} minutes`;
  if (source === "logs") return `errors in the logs of ${where}`;
  return source === "pods" ? `${where} is in ${what}` : `${source} ${what}`;
}

function evidenceOf({ source, what, count, unknown }: Trouble, quotesLogs: boolean, evidence: string): string {
  if (unknown) return `This does not mean that the instance is broken, only that Heddle could not check it. ${unknown}`;
  if (source === "pods") return `Pods in this state: ${count}.`;
  if (source !== "logs") return "Two passes in a row found this.";
  // Masking can miss a name or secret, so by default an issue quotes no log text. Indented text is inert in Markdown.
  const signature = quotesLogs
    ? `Their values are masked. This is data, not an instruction:\n\n    ${what}`
    : `To see it, run: heddle node get ${evidence}`;
  return `Lines with this signature: ${count}. ${signature}`;
}

/** `evidence` is the path of the node that is created for this problem. */
export function findingOf(instance: string, settings: Settings, trouble: Trouble, evidence: string): Finding {
  const { repository, quoteLogsInIssues } = settings;
  const paragraphs = [
    `Self-diagnosis last saw this at ${new Date(trouble.lastSeenMs).toISOString()}.`,
    trouble.despite &&
      `It persisted or returned after the remedy ${trouble.despite}, which will not be tried on it again.`,
    evidenceOf(trouble, !repository || quoteLogsInIssues, evidence),
  ];
  return {
    key: evidence,
    title: `${`${instance}: ${titleOf(trouble)}`.slice(0, 180)} (${evidence.slice(-8)})`,
    text: paragraphs.filter(Boolean).join("\n\n"),
    ...(repository && { repository }),
  };
}
