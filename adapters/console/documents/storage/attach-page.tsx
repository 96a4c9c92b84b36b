import { useState } from "preact/hooks";
import type { StoreSummary } from "../../../../services/documents/ports/storage.ts";
import { mesh } from "../../connection.ts";
import { go, hrefOf } from "../../route.ts";
import { Checkbox, Input, Select } from "../../ui/fields.tsx";
import { type Entered, Form } from "../../ui/forms.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { useAnswer, valueIn } from "../../use-answer.ts";

async function attach({ text }: Entered): Promise<void> {
  await mesh.storage.attach({
    name: text("name"),
    store: text("store"),
    container: text("container"),
    partition: text("partition"),
    create: text("create") !== "",
  });
  go("storage");
}

function AttachForm({ stores }: Readonly<{ stores: readonly [StoreSummary, ...StoreSummary[]] }>) {
  const [store, setStore] = useState(stores[0].name);
  // A credential may allow reading a container but not listing containers, so the name can always be typed.
  const containers = valueIn(useAnswer(() => mesh.storage.containers(store), [store]));
  const partitions = valueIn(useAnswer(() => mesh.access.partitions(), []));
  return (
    <Form submit="Attach" act={attach}>
      <Select label="Store" name="store" options={stores.map(({ name }) => name)} onPick={setStore} />
      <Input label="Container" name="container" required suggestions={containers} hint="Pick one, or type its name." />
      <Checkbox label="Create it if it is missing" name="create" />
      <Input label="Name" name="name" required hint="Lower-case letters, digits and hyphens." />
      <Input
        label="Partition"
        name="partition"
        required
        suggestions={partitions?.map(({ name }) => name)}
        hint="Anyone who can read the partition can read the documents. Creating a new partition needs an approval."
      />
    </Form>
  );
}

export function AttachPage() {
  const stores = useAnswer(() => mesh.storage.stores(), []);
  return (
    <Page
      title="Attach a container"
      lead="No files are read until you start the ingestion."
      back={{ href: hrefOf("storage"), label: "Storage" }}
    >
      <Loaded answer={stores}>
        {([first, ...others]) =>
          first ? (
            <Card title="Container and partition">
              <AttachForm stores={[first, ...others]} />
            </Card>
          ) : (
            <Empty title="This host has no stores">
              Name a folder, an Azure account or an S3 region in <code>HEDDLE_STORES</code>, and restart the host.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
