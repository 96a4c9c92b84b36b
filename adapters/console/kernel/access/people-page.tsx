import { BUILT_IN_IDENTITIES } from "../../../../domain/kernel/access/subjects.ts";
import { mesh } from "../../connection.ts";
import { PAGE_ITEMS } from "../../nodes.ts";
import { useRoute } from "../../route.ts";
import { Input } from "../../ui/fields.tsx";
import { Action, Form } from "../../ui/forms.tsx";
import { Card } from "../../ui/page.tsx";
import { Paged, sliceOf } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";
import { Status } from "../../ui/values.tsx";
import { useAnswer } from "../../use-answer.ts";
import { AccessSection } from "./access-section.tsx";

export function PeoplePage() {
  const { after } = useRoute().params;
  const people = useAnswer(async () => sliceOf(await mesh.access.identities(), after, PAGE_ITEMS), [after]);
  return (
    <AccessSection>
      <Paged answer={people} empty={<Empty title="No more users" />}>
        {(items) => (
          <Table
            label="Users and services"
            rows={items}
            keyOf={({ id }) => id}
            columns={{
              Id: ({ id }) => id,
              Name: ({ id, name }) => (BUILT_IN_IDENTITIES.includes(id) ? <span class="quiet">Built in</span> : name),
              State: ({ disabled }) => <Status is={disabled ? "disabled" : "active"} />,
              Actions: ({ id, disabled }) =>
                !BUILT_IN_IDENTITIES.includes(id) && (
                  <Action
                    label={disabled ? "Enable" : "Disable"}
                    subject={id}
                    question={disabled ? undefined : `Disable ${id}? They lose all access at once.`}
                    act={() => mesh.access.setDisabled(id, !disabled)}
                  />
                ),
            }}
          />
        )}
      </Paged>
      <Card title="New user">
        <Form
          isInline
          submit="Add user"
          act={({ text }) => mesh.access.createUser(text("id"), { name: text("name") || undefined })}
        >
          <Input label="Id" name="id" required />
          <Input label="Name" name="name" />
        </Form>
      </Card>
    </AccessSection>
  );
}
