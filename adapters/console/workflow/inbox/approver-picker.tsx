import type { ApprovalView } from "../../../../services/workflow/approvals/approvals.ts";
import { mesh } from "../../connection.ts";
import { Checkbox } from "../../ui/fields.tsx";
import { Form } from "../../ui/forms.tsx";

export function ApproverPicker({ approval: { path, candidates, approvers } }: Readonly<{ approval: ApprovalView }>) {
  if (candidates.length === 0) return <p class="quiet">Nobody has the right to approve this yet.</p>;
  async function pick(picked: readonly string[]): Promise<void> {
    if (picked.length === 0) throw new Error("Pick at least one approver.");
    await mesh.approvals.pick(path, picked);
  }
  const form = (
    <Form submit="Ask for approval" act={({ all }) => pick(all("approver"))}>
      <fieldset class="choices">
        <legend>Approvers</legend>
        {candidates.map((id) => (
          <Checkbox key={id} label={id} name="approver" value={id} defaultChecked={approvers.includes(id)} />
        ))}
      </fieldset>
    </Form>
  );
  if (approvers.length === 0) return form;
  return (
    <details>
      <summary>Ask someone else</summary>
      {form}
    </details>
  );
}
