import { mesh } from "../../connection.ts";
import { useMe } from "../../me.ts";
import { PAGE_ITEMS } from "../../nodes.ts";
import { hrefOf, useRoute } from "../../route.ts";
import { Input } from "../../ui/fields.tsx";
import { Form } from "../../ui/forms.tsx";
import { Card } from "../../ui/page.tsx";
import { Paged, sliceOf } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";
import { useAnswer } from "../../use-answer.ts";
import { AccessSection } from "./access-section.tsx";

export function PartitionsPage() {
  const me = useMe();
  const { after } = useRoute().params;
  const partitions = useAnswer(
    async () =>
      sliceOf(
        (await mesh.access.partitions()).toSorted((a, b) => a.name.localeCompare(b.name)),
        after,
        PAGE_ITEMS,
      ),
    [after],
  );
  return (
    <AccessSection>
      <Paged answer={partitions} empty={<Empty title="No partitions that you can read" />}>
        {(items) => (
          <Table
            label="Partitions"
            rows={items}
            keyOf={({ name }) => name}
            columns={{
              Partition: ({ name }) => <a href={hrefOf("grants", { scope: name })}>{name}</a>,
              Owner: ({ owner }) => owner,
            }}
          />
        )}
      </Paged>
      {me.isGlobalAdmin && (
        <Card title="New partition">
          <Form
            isInline
            submit="Create"
            act={({ text }) => mesh.access.createPartition(text("name"), { owner: text("owner") })}
          >
            <Input label="Name" name="name" required />
            <Input label="Owner" name="owner" required defaultValue={me.id} />
          </Form>
        </Card>
      )}
    </AccessSection>
  );
}
