import type { ComponentChildren } from "preact";
import { NESTED } from "../../../../domain/documents/document/location.ts";
import { namespaceOf, partitionOf } from "../../../../domain/kernel/path.ts";
import type { DocumentView } from "../../../../services/documents/reading/documents.ts";
import { PAGE_ITEMS } from "../../nodes.ts";
import { hrefOf, useRoute } from "../../route.ts";
import { Card } from "../../ui/page.tsx";
import { Pager, sliceOf } from "../../ui/paged.tsx";
import { documentHref } from "./names.ts";

function Relation({
  title,
  param,
  all,
}: Readonly<{ title: string; param: string; all: readonly ComponentChildren[] }>) {
  const { items, next } = sliceOf(all, useRoute().params[param], PAGE_ITEMS);
  if (all.length === 0) return null;
  return (
    <div>
      <h3>{title}</h3>
      <ul aria-label={title}>
        {items.map((item, index) => (
          <li key={index}>{item}</li>
        ))}
      </ul>
      <Pager next={next} param={param} />
    </div>
  );
}

export function RelationsCard({ view }: Readonly<{ view: DocumentView }>) {
  const { node, paths, attachedTo, children, references, dangling } = view;
  const link = (sha256: string, name: string) => <a href={documentHref(`${namespaceOf(node)}/${sha256}`)}>{name}</a>;
  const named = (id: string) => (
    <a href={hrefOf("documents", { file: `${id}*`, partition: partitionOf(node) })}>{id}</a>
  );
  return (
    <Card title="Files and relations">
      <Relation title="File" param="file" all={paths.slice(0, 1)} />
      <Relation title="Duplicates" param="duplicates" all={paths.slice(1)} />
      <Relation
        title="Attached to"
        param="holders"
        all={attachedTo.map(({ sha256, paths: [name = NESTED] }) => link(sha256, name))}
      />
      <Relation title="Attachments" param="attachments" all={children.map(({ sha256, name }) => link(sha256, name))} />
      <Relation title="References" param="references" all={references.map(named)} />
      <Relation title="References to missing files" param="dangling" all={dangling} />
    </Card>
  );
}
