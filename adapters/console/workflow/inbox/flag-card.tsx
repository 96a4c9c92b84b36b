import type { InboxItem } from "../../../../services/workflow/inbox/items.ts";
import { mesh } from "../../connection.ts";
import { Action } from "../../ui/forms.tsx";
import { Card } from "../../ui/page.tsx";
import { Facts, NodeLink, Status, Time } from "../../ui/values.tsx";
import { useAnswer, valueIn } from "../../use-answer.ts";

export function FlagCard({ item }: Readonly<{ item: Extract<InboxItem, { kind: "flag" }> }>) {
  const { path, trouble, message, since, offers } = item;
  const job = valueIn(
    useAnswer(async () => (trouble === "unheard" ? undefined : mesh.jobs.at(path).get()), [path, trouble]),
  );
  const which = job ? `The job ${job.jobType}` : "A job";
  const titles = { failed: `${which} has failed`, blocked: `${which} is blocked`, unheard: "Events have no owner" };
  const subject =
    trouble === "unheard"
      ? { Artifact: <NodeLink page="history" path={path} /> }
      : { Job: <NodeLink page="job" path={path} /> };
  return (
    <Card title={titles[trouble]} aside={<Status is={trouble} />}>
      <Facts facts={{ ...subject, Since: <Time at={since} /> }} />
      <blockquote class="verbatim">{message}</blockquote>
      <div class="actions">
        {offers.includes("retry") && <Action isPrimary label="Retry" act={() => mesh.jobs.at(path).retry()} />}
        <Action label="Dismiss" act={() => mesh.inbox.dismiss(path)} />
      </div>
    </Card>
  );
}
