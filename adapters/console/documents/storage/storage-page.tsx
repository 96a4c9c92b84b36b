import { mesh } from "../../connection.ts";
import { useMe } from "../../me.ts";
import { PAGE_ITEMS } from "../../nodes.ts";
import { hrefOf, useRoute } from "../../route.ts";
import { Page } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { useAnswer } from "../../use-answer.ts";
import { BindingCard } from "./binding-card.tsx";

export function StoragePage() {
  const { isGlobalAdmin } = useMe();
  const { after } = useRoute().params;
  const bindings = useAnswer(() => mesh.storage.list({ after, limit: PAGE_ITEMS }), [after], ["StorageBinding", "Job"]);
  const attach = (
    <a class="button primary" href={hrefOf("attach")}>
      Attach a container
    </a>
  );
  const empty = isGlobalAdmin ? (
    <Empty title="Nothing is attached yet">Attach a container, and its documents become searchable.</Empty>
  ) : (
    <Empty title="Storage is for global admins">Ask one of them to attach a container to your partition.</Empty>
  );
  return (
    <Page
      title="Storage"
      lead="The containers that Heddle reads. It never writes to them."
      actions={isGlobalAdmin && attach}
    >
      <Paged answer={bindings} empty={empty}>
        {(items) => items.map((binding) => <BindingCard key={binding.name} binding={binding} />)}
      </Paged>
    </Page>
  );
}
