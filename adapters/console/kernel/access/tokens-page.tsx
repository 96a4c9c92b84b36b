import { useState } from "preact/hooks";
import { mesh } from "../../connection.ts";
import { PAGE_ITEMS } from "../../nodes.ts";
import { useRoute } from "../../route.ts";
import { Input } from "../../ui/fields.tsx";
import { Action, type Entered, Form } from "../../ui/forms.tsx";
import { Card } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";
import { Status, Time } from "../../ui/values.tsx";
import { useAnswer } from "../../use-answer.ts";
import { AccessSection } from "./access-section.tsx";

export function TokensPage() {
  const { after } = useRoute().params;
  // Users cannot read the nodes of their tokens, so the host reports no changes to them. Reload after each write.
  const [writes, setWrites] = useState(0);
  const [secret, setSecret] = useState<string>();
  const tokens = useAnswer(() => mesh.tokens.list({ after, limit: PAGE_ITEMS }), [after, writes], ["Credential"]);
  async function create({ text }: Entered): Promise<void> {
    setSecret((await mesh.tokens.create({ name: text("name"), days: Number(text("days")) })).token);
    setWrites((count) => count + 1);
  }
  async function revoke(id: string): Promise<void> {
    await mesh.tokens.revoke(id);
    setWrites((count) => count + 1);
  }
  return (
    <AccessSection>
      <Paged
        answer={tokens}
        empty={<Empty title="No tokens">A token lets a program or the command line act as you.</Empty>}
      >
        {(items) => (
          <Table
            label="Tokens"
            rows={items}
            keyOf={({ id }) => id}
            columns={{
              Token: ({ id, name }) => name ?? id,
              User: ({ user }) => user,
              State: ({ status }) => <Status is={status} />,
              Expires: ({ expiresAt }) => <Time at={expiresAt} />,
              Actions: ({ id, name = id, status }) =>
                status === "active" && (
                  <Action
                    label="Revoke"
                    subject={name}
                    question={`Revoke ${name} permanently?`}
                    act={() => revoke(id)}
                  />
                ),
            }}
          />
        )}
      </Paged>
      <Card title="New token">
        <Form isInline submit="Create token" act={create}>
          <Input label="What it is for" name="name" required />
          <Input label="Days until it expires" name="days" type="number" min={1} defaultValue="90" required />
        </Form>
        {secret && (
          <p class="notice good" role="status">
            Copy the token now, because it will not be shown again: <code>{secret}</code>
          </p>
        )}
      </Card>
    </AccessSection>
  );
}
