import { SET_OF } from "../../../../domain/documents/annotation/requests.ts";
import type { Span } from "../../../../domain/documents/document/labels.ts";
import { partitionOf } from "../../../../domain/kernel/path.ts";
import { mesh } from "../../connection.ts";
import { Select } from "../../ui/fields.tsx";
import { Action, Form } from "../../ui/forms.tsx";
import { Loaded } from "../../ui/states.tsx";
import { inWords } from "../../words.ts";
import { useTaxonomy } from "../taxonomy/use-taxonomy.ts";
import { affirming, denying, type EntityKind } from "./entities.ts";

type About = EntityKind | "messageType";

const CLASS_TITLES = { person: "Role", address: "Kind", messageType: "Type" };

/** Selects a role, kind or type from the taxonomy of the document's partition. An organisation has none. */
export function ClassSelect({
  node,
  about,
  chosen,
}: Readonly<{ node: string; about: About; chosen?: string | undefined }>) {
  const taxonomy = useTaxonomy(partitionOf(node));
  if (about === "organisation") return null;
  return (
    <Loaded answer={taxonomy}>
      {(sets) => (
        <Select
          label={CLASS_TITLES[about]}
          name="class"
          options={sets[SET_OF[about]].map(({ name }) => name)}
          titleOf={inWords}
          defaultValue={chosen}
        />
      )}
    </Loaded>
  );
}

type Props = Readonly<{
  node: string;
  about: About;
  place: string | Span;
  chosen: string | undefined;
  onDone?: () => void;
}>;

export function CorrectionForm({ node, about, place, chosen, onDone }: Props) {
  const rejectButton = about !== "messageType" && (
    <Action
      label={about === "person" ? "Not a person" : `Not an ${about}`}
      act={() => mesh.labels.correct(node, denying(about, place)).then(onDone)}
    />
  );
  return (
    <Form
      isInline
      submit={about === "organisation" ? "Confirm" : "Save"}
      act={({ text }) => mesh.labels.correct(node, affirming(about, place, text("class"))).then(onDone)}
      beside={rejectButton}
    >
      <ClassSelect node={node} about={about} chosen={chosen} />
    </Form>
  );
}
