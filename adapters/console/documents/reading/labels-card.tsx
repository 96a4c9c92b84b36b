import { useRef, useState } from "preact/hooks";
import { fullest } from "../../../../domain/documents/document/labels.ts";
import { valueText } from "../../../../domain/documents/fields/field.ts";
import { partitionOf } from "../../../../domain/kernel/path.ts";
import type { LabelsView } from "../../../../services/documents/labels/labels.ts";
import { mesh } from "../../connection.ts";
import { PAGE_ITEMS } from "../../nodes.ts";
import { useRoute } from "../../route.ts";
import { Input, Select } from "../../ui/fields.tsx";
import { Action, Form } from "../../ui/forms.tsx";
import { Card } from "../../ui/page.tsx";
import { Pager, sliceOf } from "../../ui/paged.tsx";
import { Loaded } from "../../ui/states.tsx";
import { useMay } from "../../use-may.ts";
import { confidenceText, inWords } from "../../words.ts";
import { useTaxonomy } from "../taxonomy/use-taxonomy.ts";
import { ClassSelect, CorrectionForm } from "./correction-form.tsx";
import { affirming, ENTITY_KINDS, type Entity, type EntityKind, entitiesIn } from "./entities.ts";
import { FieldForm } from "./field-form.tsx";

/** A field has its value as `name`, and its own name as `class`. */
type Label = Omit<Entity, "about"> & Readonly<{ about: EntityKind | "messageType" | "field" }>;

function LabelRow({ node, label, mayCorrect }: Readonly<{ node: string; label: Label; mayCorrect: boolean }>) {
  const { about, name, spans, confidence, correction } = label;
  const [isOpen, setOpen] = useState(false);
  const toggle = useRef<HTMLButtonElement>(null);
  function close(): void {
    setOpen(false);
    toggle.current?.focus();
  }
  const what = about === "messageType" ? "Type of document" : inWords(label.class ?? about);
  return (
    <li>
      <div class="spread">
        <div>
          {about === "messageType" || about === "field" ? <strong>{name}</strong> : <mark class={about}>{name}</mark>}
          <small>{`${what} · ${correction ? "corrected" : confidenceText(confidence)}`}</small>
        </div>
        {mayCorrect && (
          <button
            type="button"
            class="plain"
            ref={toggle}
            aria-label={`Change ${about === "field" ? what : name}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            Change
          </button>
        )}
      </div>
      {isOpen && about === "field" && <FieldForm node={node} field={label.class ?? ""} value={name} onDone={close} />}
      {isOpen && about !== "field" && (
        <CorrectionForm node={node} about={about} place={fullest(spans) ?? name} chosen={label.class} onDone={close} />
      )}
      {isOpen && correction && (
        <Action label="Undo the correction" act={() => mesh.labels.withdraw(correction).then(close)} />
      )}
    </li>
  );
}

function MissedLabel({ node }: Readonly<{ node: string }>) {
  const [about, setAbout] = useState<EntityKind>("person");
  return (
    <details>
      <summary>Add a missing label</summary>
      <Form submit="Add" act={({ text }) => mesh.labels.correct(node, affirming(about, text("name"), text("class")))}>
        <Select
          label="What it is"
          name="about"
          options={ENTITY_KINDS}
          titleOf={inWords}
          defaultValue={about}
          onPick={(picked) => setAbout(ENTITY_KINDS.find((kind) => kind === picked) ?? about)}
        />
        <Input label="Exact text in the document" name="name" required />
        <ClassSelect node={node} about={about} />
      </Form>
    </details>
  );
}

function MissedField({ node }: Readonly<{ node: string }>) {
  return (
    <details>
      <summary>Fill in a field</summary>
      <Loaded answer={useTaxonomy(partitionOf(node))}>
        {({ fields }) => (
          <Form
            submit="Fill in"
            act={({ text }) => mesh.labels.correct(node, { field: text("field"), value: text("value") })}
          >
            <Select label="Field" name="field" options={fields.map(({ name }) => name)} titleOf={inWords} />
            <Input label="Value of the field" name="value" required />
          </Form>
        )}
      </Loaded>
    </details>
  );
}

export function LabelsCard({ labels }: Readonly<{ labels: LabelsView }>) {
  const { node, messageType } = labels;
  const mayCorrect = useMay("Update", node);
  const type: Label[] = messageType
    ? [{ ...messageType, about: "messageType", name: inWords(messageType.name), class: messageType.name, spans: [] }]
    : [];
  const fields = Object.entries(labels.fields).map(
    ([name, field]): Label => ({ ...field, about: "field", name: valueText(field), class: name, spans: [] }),
  );
  const { items, next } = sliceOf([...type, ...fields, ...entitiesIn(labels)], useRoute().params.labels, PAGE_ITEMS);
  return (
    <Card title="Labels">
      <ul class="rows">
        {items.map((label) => (
          <LabelRow
            key={`${label.about} ${label.about === "field" ? label.class : label.spans[0]}`}
            node={node}
            label={label}
            mayCorrect={mayCorrect}
          />
        ))}
      </ul>
      <Pager next={next} param="labels" />
      {mayCorrect && <MissedLabel node={node} />}
      {mayCorrect && <MissedField node={node} />}
    </Card>
  );
}
