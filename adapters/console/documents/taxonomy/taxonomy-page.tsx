import { LABEL_SETS } from "../../../../domain/documents/labelling/taxonomy.ts";
import { taxonomyPath } from "../../../../domain/documents/taxonomy/term.ts";
import { OWNER_ID } from "../../../../domain/kernel/access/subjects.ts";
import { DEFAULT_PARTITION, partitionOf } from "../../../../domain/kernel/path.ts";
import { mesh } from "../../connection.ts";
import { useMe } from "../../me.ts";
import { useRoute } from "../../route.ts";
import { Input } from "../../ui/fields.tsx";
import { Filters } from "../../ui/forms.tsx";
import { Page } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { useAnswer } from "../../use-answer.ts";
import { useMay } from "../../use-may.ts";
import { TermsCard } from "./terms-card.tsx";
import { useTaxonomy } from "./use-taxonomy.ts";

function Taxonomy({ partition }: Readonly<{ partition: string }>) {
  const mayChange = useMay("Update", taxonomyPath(partition));
  return (
    <Loaded answer={useTaxonomy(partition)}>
      {(taxonomy) => (
        <>
          <p class="quiet">{`This taxonomy is based on the pack ${taxonomy.pack}. After a change, Heddle retrains the model and relabels the documents.`}</p>
          {LABEL_SETS.map((set) => (
            <TermsCard key={set} taxonomy={taxonomy} set={set} mayChange={mayChange} />
          ))}
        </>
      )}
    </Loaded>
  );
}

/** `likeliest` is a partition that has documents. */
async function readPartitions() {
  const [all, { items }] = await Promise.all([mesh.access.partitions(), mesh.documents.list({ limit: 1 })]);
  return { names: all.map(({ name }) => name), likeliest: items[0] && partitionOf(items[0].node) };
}

export function TaxonomyPage() {
  const me = useMe();
  const { params } = useRoute();
  return (
    <Page
      title="Taxonomy"
      lead="The roles, document types and address kinds that are used to label a partition’s documents."
    >
      <Loaded answer={useAnswer(readPartitions, [])}>
        {({ names, likeliest }) => {
          const partition = params.partition ?? likeliest ?? (me.id === OWNER_ID ? DEFAULT_PARTITION : me.id);
          return (
            <>
              <Filters label="Taxonomy">
                <Input label="Partition" name="partition" required suggestions={names} defaultValue={partition} />
                <button type="submit">Show</button>
              </Filters>
              <Taxonomy partition={partition} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
