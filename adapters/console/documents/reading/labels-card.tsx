import { useRef, useState } from "preact/hooks";
import { fullest } from "../../../../domain/documents/document/labels.ts";
import type { LabelsView } from "../../../../services/documents/labels/labels.ts";
import { mesh } from "../../connection.ts";
import { PAGE_ITEMS } from "../../nodes.ts";
import { useRoute } from "../../route.ts";
import { Input, Select } from "../../ui/fields.tsx";
import { Action, Form } from "../../ui/forms.tsx";
import { Card } from "../../ui/page.tsx";
import { Pager, sliceOf } from "../../ui/paged.tsx";
import { useMay } from "../../use-may.ts";
import { confidenceText, inWords } from "../../words.ts";
import { ClassSelect, CorrectionForm } from "./correction-form.tsx";
import { affirming, ENTITY_KINDS, type Entity, type EntityKind, entitiesIn } from "./entities.ts";

type Label = Omit<Entity, "about"> & Readonly<{ about: EntityKind | "messageType" }>;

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
          {about === "messageType" ? <strong>{name}</strong> : <mark class={about}>{name}</mark>}
          <small>{`${what} · ${correction ? "corrected" : confidenceText(confidence)}`}</small>
        </div>
        {mayCorrect && (
          <button
            type="button"
            class="plain"
            ref={toggle}
            aria-label={`Change ${name}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            Change
          </button>
        )}
      </div>
      {isOpen && (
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

export function LabelsCard({ labels }: Readonly<{ labels: LabelsView }>) {
  const { node, messageType } = labels;
  const mayCorrect = useMay("Update", node);
  const type: Label[] = messageType
    ? [{ ...messageType, about: "messageType", name: inWords(messageType.name), class: messageType.name, spans: [] }]
    : [];
  const { items, next } = sliceOf([...type, ...entitiesIn(labels)], useRoute().params.labels, PAGE_ITEMS);
  return (
    <Card title="Labels">
      <ul class="rows">
        {items.map((label) => (
          <LabelRow key={`${label.about} ${label.spans[0]}`} node={node} label={label} mayCorrect={mayCorrect} />
        ))}
      </ul>
      <Pager next={next} param="labels" />
      {mayCorrect && <MissedLabel node={node} />}
    </Card>
  );
}
