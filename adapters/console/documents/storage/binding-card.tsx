import { bindingPath } from "../../../../domain/documents/binding/binding.ts";
import type { BindingStatus } from "../../../../services/documents/ingestion/binding-status.ts";
import { mesh } from "../../connection.ts";
import { useMe } from "../../me.ts";
import { Input } from "../../ui/fields.tsx";
import { Action, type Entered, Form } from "../../ui/forms.tsx";
import { Card } from "../../ui/page.tsx";
import { Problem } from "../../ui/states.tsx";
import { Facts, HistoryButton, Status } from "../../ui/values.tsx";
import { useAnswer, valueIn } from "../../use-answer.ts";
import { ApproverPicker } from "../../workflow/inbox/approver-picker.tsx";
import { TONES } from "../tones.ts";
import { IngestProgress } from "./ingest-progress.tsx";

function StartForm({ binding: { name, partition, run } }: Readonly<{ binding: BindingStatus }>) {
  const me = useMe();
  const isNew = valueIn(useAnswer(() => mesh.access.partitions(), []))?.every((one) => one.name !== partition);
  const start = ({ text }: Entered) =>
    mesh.storage.initialize(name, {
      pack: text("pack") || undefined,
      root: text("root"),
      owner: text("owner") || undefined,
    });
  return (
    <Form
      isInline
      submit={run ? "Ingest again" : "Start"}
      act={start}
      beside={<HistoryButton path={bindingPath(name)} />}
    >
      <Input label="Pack" name="pack" placeholder={run?.pack ?? "generic"} />
      <Input label="Folder" name="root" placeholder="All folders" defaultValue={run?.root} />
      {isNew && <Input label="Owner of the new partition" name="owner" placeholder={me.id} />}
    </Form>
  );
}

function Parked({ path, reason }: Readonly<{ path: string | undefined; reason: string }>) {
  const me = useMe();
  const approval = valueIn(useAnswer(async () => (path ? mesh.approvals.get(path) : undefined), [path], ["Approval"]));
  if (approval?.requester !== me.id) return <p class="notice wait">{reason}</p>;
  const { approvers } = approval;
  return (
    <>
      <p class="notice wait">
        {approvers.length > 0
          ? `Waiting for ${approvers.join(" or ")} to approve. The ingestion then continues automatically.`
          : "Ingesting into this partition needs an approval. Pick who should approve it."}
      </p>
      <ApproverPicker approval={approval} />
    </>
  );
}

export function BindingCard({ binding }: Readonly<{ binding: BindingStatus }>) {
  const { name, container, partition, run, state } = binding;
  return (
    <Card
      title={name}
      aside={
        <span role="status">
          <Status is={state} tones={TONES} />
        </span>
      }
    >
      <Facts
        facts={{
          Container: container.kind === "folder" ? container.path : `${container.store} / ${container.name}`,
          Partition: partition,
          Pack: run?.pack,
          Run: run?.number,
        }}
      />
      {binding.hasContentTable && <IngestProgress name={name} isUnderWay={state === "ingesting"} />}
      {binding.state === "parked" && <Parked path={binding.approval} reason={binding.reason} />}
      {binding.state === "failed" && <Problem error={binding.reason} />}
      {["attached", "done", "failed"].includes(state) && <StartForm binding={binding} />}
      <div class="actions">
        <Action
          label="Detach"
          subject={name}
          question={`Detach ${name}? Its documents are hidden from lists and search until it is attached again.`}
          act={() => mesh.storage.detach(name)}
        />
      </div>
    </Card>
  );
}
