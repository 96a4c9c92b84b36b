import type { Group } from "../../../../domain/kernel/access/kinds.ts";
import { quote } from "../../../../domain/kernel/query/terms.ts";
import { mesh } from "../../connection.ts";
import { findNodes } from "../../nodes.ts";
import { useRoute } from "../../route.ts";
import { Input } from "../../ui/fields.tsx";
import { Action, type Entered, Form } from "../../ui/forms.tsx";
import { Card } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Table } from "../../ui/table.tsx";
import { useAnswer } from "../../use-answer.ts";

export function Groups({ partition }: Readonly<{ partition: string }>) {
  const after = useRoute().params.groups;
  const query = `namespace:${quote(`${partition}/_Group`)} nodeType:Group`;
  const groups = useAnswer(() => findNodes<Group>(query, after), [query, after], ["Group"]);
  async function join({ text }: Entered): Promise<void> {
    await mesh.access.addMember(await mesh.access.createGroup(partition, text("group")), text("member"));
  }
  return (
    <Card title="Groups">
      <Paged
        answer={groups}
        param="groups"
        empty={<p class="quiet">There are no groups yet. Add a member to create one.</p>}
      >
        {(items) => (
          <Table
            label="Members of groups"
            rows={items.flatMap(({ path, content }) => content.members.map((member) => ({ path, member })))}
            keyOf={({ path, member }) => `${path} ${member}`}
            columns={{
              Group: ({ path }) => path,
              Member: ({ member }) => member,
              Actions: ({ path, member }) => (
                <Action
                  label="Remove"
                  subject={`${member} from ${path}`}
                  act={() => mesh.access.removeMember(path, member)}
                />
              ),
            }}
          />
        )}
      </Paged>
      <Form isInline submit="Add member" act={join}>
        <Input label="Group’s name" name="group" required />
        <Input label="Member" name="member" required />
      </Form>
    </Card>
  );
}
