import { approvalLines, fact, quoted } from "../approvals/describe.ts";
import type { InboxAction, InboxItem } from "./items.ts";

const COMMAND_FOR: Readonly<Record<InboxAction, string>> = {
  answer: "answer",
  pick: "pick",
  sign: "approve",
  reject: "reject",
  retry: "jobs retry",
  dismiss: "dismiss",
};

function itemLines(item: InboxItem): string[] {
  if (item.kind === "approval") return approvalLines(item);
  if (item.kind === "flag") return [quoted(item.message)];
  const { $schema: _, ...shape } = item.schema;
  const deadline = item.deadlineMs === undefined ? undefined : new Date(item.deadlineMs).toISOString();
  return [
    quoted(item.question),
    ...fact("job", item.job),
    ...fact("answer", item.isWithheld ? undefined : JSON.stringify(shape)),
    ...fact("until", deadline),
    ...fact("declined", item.fault),
  ];
}

export const describeItem = (item: InboxItem): string =>
  [
    `${item.kind === "flag" ? item.trouble : item.kind}  ${item.path}`,
    ...itemLines(item),
    ...fact("you can", item.offers.map((action) => `heddle ${COMMAND_FOR[action]}`).join(", ")),
  ].join("\n");
