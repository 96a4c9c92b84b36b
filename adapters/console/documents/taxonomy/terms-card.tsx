import { useState } from "preact/hooks";
import type { LabelSet } from "../../../../domain/documents/labelling/taxonomy.ts";
import type { TaxonomyView, TermView } from "../../../../services/documents/taxonomy/taxonomy.ts";
import { mesh } from "../../connection.ts";
import { Input, TextArea } from "../../ui/fields.tsx";
import { Action, type Entered, Form } from "../../ui/forms.tsx";
import { Card } from "../../ui/page.tsx";
import { inWords } from "../../words.ts";

const WORDS = {
  roles: {
    title: "Roles of people",
    one: "role",
    example: "Write {NAME} in place of the person, where NAME is the role’s name.",
  },
  messageTypes: {
    title: "Types of documents",
    one: "type",
    example: "Each example is a passage from a document of this type.",
  },
  addressKinds: {
    title: "Kinds of addresses",
    one: "kind",
    example: "Write {@NAME} in place of the address, where NAME is the kind’s name.",
  },
};

/** Separates examples, because an example may itself have several lines and paragraphs. */
const SEPARATOR = "---";

type Scope = Readonly<{ partition: string; set: LabelSet }>;

function TermForm({ partition, set, term, onDone }: Scope & Readonly<{ term?: TermView; onDone?: () => void }>) {
  async function define({ text }: Entered): Promise<void> {
    const examples = text("examples")
      .split(new RegExp(`\\s*^${SEPARATOR}$\\s*`, "m"))
      .filter(Boolean);
    await mesh.taxonomy.define(
      set,
      term?.name ?? text("name"),
      { description: text("description"), examples },
      { partition },
    );
    onDone?.();
  }
  const removal = term && (
    <Action
      label="Remove"
      question={`Remove ${term.name}? The documents that have it are labelled again.`}
      act={() => mesh.taxonomy.remove(set, term.name, { partition })}
    />
  );
  return (
    <Form submit="Save" act={define} beside={removal}>
      {!term && <Input label="Name" name="name" required hint="Lower-case words, joined by hyphens." />}
      <Input label="Description" name="description" required defaultValue={term?.description ?? ""} />
      <TextArea
        label="Examples"
        name="examples"
        required
        defaultValue={term?.examples.join(`\n${SEPARATOR}\n`) ?? ""}
        hint={`Put a line of ${SEPARATOR} between examples. ${WORDS[set].example}`}
      />
    </Form>
  );
}

function TermRow({ term, mayChange, ...scope }: Scope & Readonly<{ term: TermView; mayChange: boolean }>) {
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <div class="spread">
        <div>
          <strong>{inWords(term.name)}</strong> {term.from === "partition" && <span class="status busy">Custom</span>}
          <small>{term.description}</small>
        </div>
        {mayChange && (
          <button
            type="button"
            class="plain"
            aria-label={`Edit ${term.name}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            Edit
          </button>
        )}
      </div>
      {isOpen && <TermForm {...scope} term={term} onDone={() => setOpen(false)} />}
    </li>
  );
}

export function TermsCard({
  taxonomy,
  set,
  mayChange,
}: Readonly<{ taxonomy: TaxonomyView; set: LabelSet; mayChange: boolean }>) {
  const { partition } = taxonomy;
  const removed = taxonomy.removed.filter((term) => term.set === set);
  return (
    <Card title={WORDS[set].title}>
      <ul class="rows">
        {taxonomy[set].map((term) => (
          <TermRow key={term.name} partition={partition} set={set} term={term} mayChange={mayChange} />
        ))}
        {removed.map(({ name }) => (
          <li key={name} class="spread">
            <span class="quiet">{`${inWords(name)} (removed)`}</span>
            {mayChange && (
              <Action label="Restore" subject={name} act={() => mesh.taxonomy.reset(set, name, { partition })} />
            )}
          </li>
        ))}
      </ul>
      {mayChange && (
        <details>
          <summary>{`Add a ${WORDS[set].one}`}</summary>
          <TermForm partition={partition} set={set} />
        </details>
      )}
    </Card>
  );
}
