import type { ComponentChildren } from "preact";
import { mesh } from "../../connection.ts";
import { useMe } from "../../me.ts";
import { PAGE_ITEMS } from "../../nodes.ts";
import { hrefOf, type Params, useRoute } from "../../route.ts";
import { Page } from "../../ui/page.tsx";
import { Paged, sliceOf } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";
import { Tabs } from "../../ui/tabs.tsx";
import { Status } from "../../ui/values.tsx";
import { useAnswer } from "../../use-answer.ts";
import { inWords } from "../../words.ts";
import { TONES } from "../tones.ts";
import { Marked } from "./marked.tsx";
import { dayOf, documentHref, fileNameOf, whereIs } from "./names.ts";
import { SearchForm } from "./search-form.tsx";

const HITS_MAX = 1_000;
const HITS_PER_PAGE = 10;
const PEOPLE_SHOWN = 3;

export const DocumentsSection = ({ children }: Readonly<{ children: ComponentChildren }>) => (
  <Page title="Documents" lead="Search the documents that you can read, by meaning or by exact words.">
    <Tabs label="Documents" pages={{ documents: "Search", review: "Labels to review" }} />
    {children}
  </Page>
);

const filtersIn = ({ person, role, type, since, until, file, field, partition }: Params) => ({
  person,
  role,
  messageType: type,
  since,
  until,
  path: file,
  field: field ? [field] : undefined,
  partition,
});

const NO_MATCH = <Empty title="No document matches">Try other words, or fewer filters.</Empty>;

function Hits({ query }: Readonly<{ query: string }>) {
  const { params } = useRoute();
  // Asks for one more hit than the page shows, to learn whether there is a next page.
  const limit = Math.min((Number(params.after) || 0) + HITS_PER_PAGE + 1, HITS_MAX);
  const hits = useAnswer(
    async () =>
      sliceOf(await mesh.documents.search(query, { ...filtersIn(params), limit }), params.after, HITS_PER_PAGE),
    [params],
    ["Document"],
  );
  return (
    <Paged answer={hits} empty={NO_MATCH}>
      {(items) => (
        <ol class="card results" aria-label="Results">
          {items.map((hit) => (
            <li key={hit.node}>
              <a href={documentHref(hit.node)}>{fileNameOf(hit)}</a>
              <small>
                {[whereIs(hit), hit.page && `page ${hit.page}`, dayOf(hit.date)].filter(Boolean).join(" · ")}
              </small>
              <p>
                <Marked text={hit.snippet} marks={hit.highlights.map((span) => ({ span }))} />
              </p>
            </li>
          ))}
        </ol>
      )}
    </Paged>
  );
}

const NoDocuments = () => (
  <Empty title="No documents that you can read">
    {useMe().isGlobalAdmin ? (
      <>
        <a href={hrefOf("storage")}>Attach a container</a> to ingest some. To read them, you need a role in their
        partition.
      </>
    ) : (
      "Ask a partition’s Admin for a role in it."
    )}
  </Empty>
);

function Listing() {
  const { params } = useRoute();
  const filters = filtersIn(params);
  const documents = useAnswer(
    () => mesh.documents.list({ ...filters, after: params.after, limit: PAGE_ITEMS }),
    [params],
    ["Document"],
  );
  return (
    <Paged answer={documents} empty={Object.values(filters).some(Boolean) ? NO_MATCH : <NoDocuments />}>
      {(items) => (
        <Table
          label="Documents"
          rows={items}
          keyOf={({ node }) => node}
          columns={{
            Document: (document) => (
              <>
                <a href={documentHref(document.node)}>{fileNameOf(document)}</a>
                <small>{whereIs(document)}</small>
              </>
            ),
            Type: ({ status, messageType }) =>
              status === "indexed" ? inWords(messageType ?? "") : <Status is={status} tones={TONES} />,
            People: ({ persons }) =>
              persons
                .slice(0, PEOPLE_SHOWN)
                .map(({ name }) => name)
                .join(", ") + (persons.length > PEOPLE_SHOWN ? `, and ${persons.length - PEOPLE_SHOWN} more` : ""),
            Date: ({ date }) => (
              <>
                <time>{date.day}</time>
                {date.source === "ingestion" && <small>ingested</small>}
              </>
            ),
          }}
        />
      )}
    </Paged>
  );
}

export function DocumentsPage() {
  const { q } = useRoute().params;
  return (
    <DocumentsSection>
      <SearchForm />
      {q ? <Hits query={q} /> : <Listing />}
    </DocumentsSection>
  );
}
