import type { InboxItem } from "../../../../services/workflow/inbox/items.ts";
import { mesh } from "../../connection.ts";
import { Form } from "../../ui/forms.tsx";
import { Card } from "../../ui/page.tsx";
import { Facts, NodeLink, Status, Time } from "../../ui/values.tsx";
import { AnswerField } from "./answer-field.tsx";
import { answerFrom, fieldOf } from "./answer-schema.ts";

export function QuestionCard({ item }: Readonly<{ item: Extract<InboxItem, { kind: "question" }> }>) {
  const { path, question, schema, job, since, deadlineMs, fault, offers } = item;
  const field = fieldOf(schema);
  return (
    <Card title={question} aside={<Status is="question" />}>
      <Facts
        facts={{
          "Asked by": <NodeLink page="job" path={job} />,
          Since: <Time at={since} />,
          Deadline: deadlineMs && <Time at={deadlineMs} />,
        }}
      />
      {fault && <p class="notice wait">{`Your last answer was not valid: ${fault}`}</p>}
      {offers.includes("answer") && (
        <Form submit="Send answer" act={({ text }) => mesh.inbox.answer(path, answerFrom(field, text))}>
          <AnswerField field={field} />
        </Form>
      )}
    </Card>
  );
}
