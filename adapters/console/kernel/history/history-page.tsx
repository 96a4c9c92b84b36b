import { quote } from "../../../../domain/kernel/query/terms.ts";
import { findNodes } from "../../nodes.ts";
import { useRoute } from "../../route.ts";
import { Input } from "../../ui/fields.tsx";
import { Filters } from "../../ui/forms.tsx";
import { Page } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";
import { NodeLink, Time } from "../../ui/values.tsx";
import { useAnswer } from "../../use-answer.ts";
import { NodeHistory } from "./node-history.tsx";

function NodeFinder() {
  const { find, type, after } = useRoute().params;
  const terms = [find && `path:*${quote(find)}*`, type && `nodeType:${quote(type)}`].filter(Boolean).join(" ");
  const nodes = useAnswer(() => findNodes(`${terms} sort:modifiedAt-desc`, after), [terms, after], "all");
  return (
    <Page title="History" lead="Every change to every node that you can read: who made it, when, and what changed.">
      <Filters label="Nodes">
        <Input label="Path, or a part of it" name="find" type="search" defaultValue={find ?? ""} />
        <Input label="Type" name="type" defaultValue={type ?? ""} />
        <button type="submit">Find</button>
      </Filters>
      <Paged
        answer={nodes}
        empty={
          <Empty title="No node matches">
            {find && (
              <>
                A deleted node keeps its history: <NodeLink page="history" path={find} />
              </>
            )}
          </Empty>
        }
      >
        {(items) => (
          <Table
            label="Nodes, last changed first"
            rows={items}
            keyOf={({ path }) => path}
            columns={{
              Node: ({ path }) => <NodeLink page="history" path={path} />,
              Type: ({ nodeType }) => nodeType,
              "Changed by": ({ modifiedBy }) => modifiedBy,
              Changed: ({ modifiedAt }) => <Time at={modifiedAt} />,
            }}
          />
        )}
      </Paged>
    </Page>
  );
}

export function HistoryPage() {
  const { path } = useRoute().params;
  return path ? <NodeHistory path={path} /> : <NodeFinder />;
}
