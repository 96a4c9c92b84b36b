import { partitionOf } from "../../../../domain/kernel/path.ts";
import { mesh } from "../../connection.ts";
import { hrefOf, useRoute } from "../../route.ts";
import { Action } from "../../ui/forms.tsx";
import { Page } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { HistoryButton } from "../../ui/values.tsx";
import { useAnswer, valueIn } from "../../use-answer.ts";
import { DocumentText } from "./document-text.tsx";
import { LabelsCard } from "./labels-card.tsx";
import { dayOf, fileNameOf } from "./names.ts";
import { RelationsCard } from "./relations-card.tsx";

const OBJECT_URL_LIFE_MS = 60_000;

/** Downloads the file as untyped bytes, so that the browser never runs an original as a page of the console. */
async function download(node: string): Promise<void> {
  const { name, bytes } = await mesh.documents.original(node);
  const href = URL.createObjectURL(new Blob([bytes.slice()], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFE_MS);
}

async function read(path: string) {
  const view = await mesh.documents.get(path, { text: true });
  const isLabelled = view.status === "indexed" || view.status === "chunked";
  return { view, labels: isLabelled ? await mesh.labels.get(view.node) : undefined };
}

export function DocumentPage() {
  const { path = "" } = useRoute().params;
  const answer = useAnswer(() => read(path), [path], { node: path });
  const known = valueIn(answer)?.view;
  const actions = known && (
    <>
      {known.status !== "erased" && <Action label="Download the original" act={() => download(known.node)} />}
      <HistoryButton path={known.node} />
    </>
  );
  return (
    <Page
      title={known ? fileNameOf(known) : "Document"}
      lead={known && `In ${partitionOf(known.node)} · ${dayOf(known.date)}`}
      back={{ href: hrefOf("documents"), label: "Documents" }}
      actions={actions}
    >
      <Loaded answer={answer}>
        {({ view, labels }) => (
          <div class="columns">
            <DocumentText view={view} labels={labels} />
            <div class="stack">
              {labels && <LabelsCard labels={labels} />}
              <RelationsCard view={view} />
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
