import type { InboxItem } from "../../../../services/workflow/inbox/items.ts";
import { mesh } from "../../connection.ts";
import { PAGE_ITEMS } from "../../nodes.ts";
import { useRoute } from "../../route.ts";
import { Page } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { useAnswer, valueIn } from "../../use-answer.ts";
import { ApprovalCard } from "./approval-card.tsx";
import { FlagCard } from "./flag-card.tsx";
import { QuestionCard } from "./question-card.tsx";

const useInbox = (after?: string) =>
  useAnswer(() => mesh.inbox.list({ after, limit: PAGE_ITEMS }), [after], ["Question", "Approval", "Flag", "Job"]);

function Item({ item }: Readonly<{ item: InboxItem }>) {
  if (item.kind === "question") return <QuestionCard item={item} />;
  return item.kind === "approval" ? <ApprovalCard item={item} /> : <FlagCard item={item} />;
}

export function InboxPage() {
  const inbox = useInbox(useRoute().params.after);
  const empty = <Empty title="Your inbox is empty">Questions, approvals and failed jobs appear here.</Empty>;
  return (
    <Page title="Inbox" lead="Work that is waiting for you.">
      <Paged answer={inbox} empty={empty}>
        {(items) => items.map((item) => <Item key={item.path} item={item} />)}
      </Paged>
    </Page>
  );
}

export function InboxCount() {
  const inbox = valueIn(useInbox());
  if (!inbox?.items.length) return null;
  return (
    <span class="count">
      {`${inbox.items.length}${inbox.next ? "+" : ""}`}
      <span class="unseen"> waiting</span>
    </span>
  );
}
