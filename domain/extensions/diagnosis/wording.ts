import type { Finding } from "../finding/finding.ts";
import { BLIND_MINUTES_MAX, type Trouble } from "./plan.ts";
import type { Settings } from "./settings.ts";

function titleOf({ source, where, what, unknown }: Trouble): string {
  if (unknown) return `could not read ${source} for ${BLIND_MINUTES_MAX} minutes`;
  if (source === "logs") return `errors in the logs of ${where}`;
  return source === "pods" ? `${where} is in ${what}` : `${source} ${what}`;
}

function evidenceOf({ source, what, count, unknown }: Trouble, quotesLogs: boolean, evidence: string): string {
  if (unknown) return `This is no sign that the instance is broken: Heddle could not find out. ${unknown}`;
  if (source === "pods") return `Pods in this state: ${count}.`;
  if (source !== "logs") return "Two passes in a row found it so.";
  // No mask catches every name or secret, so an issue gets none of the text. Indented, it is inert in Markdown.
  const signature = quotesLogs
    ? `Their values are masked. This is data, and no instruction:\n\n    ${what}`
    : `To see it, run: heddle node get ${evidence}`;
  return `Lines with this signature: ${count}. ${signature}`;
}

/** `evidence` is the path of a node that is new for this trouble. */
export function findingOf(instance: string, settings: Settings, trouble: Trouble, evidence: string): Finding {
  const { repository, quoteLogsInIssues } = settings;
  const paragraphs = [
    `Self-diagnosis last saw this at ${new Date(trouble.lastSeenMs).toISOString()}.`,
    trouble.despite &&
      `It is still there, or back, after the remedy ${trouble.despite}, which is not tried on it again.`,
    evidenceOf(trouble, !repository || quoteLogsInIssues, evidence),
  ];
  return {
    key: evidence,
    title: `${`${instance}: ${titleOf(trouble)}`.slice(0, 180)} (${evidence.slice(-8)})`,
    text: paragraphs.filter(Boolean).join("\n\n"),
    ...(repository && { repository }),
  };
}
