import type { InboxItem } from "../../../../services/workflow/inbox/items.ts";
import { mesh } from "../../connection.ts";
import { Input } from "../../ui/fields.tsx";
import { Form } from "../../ui/forms.tsx";
import { Card } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Facts, Status, Time } from "../../ui/values.tsx";
import { useAnswer } from "../../use-answer.ts";
import { inWords } from "../../words.ts";
import { ApproverPicker } from "./approver-picker.tsx";

type Props = Readonly<{ item: Extract<InboxItem, { kind: "approval" }> }>;

function Picker({ item: { path } }: Props) {
  const approval = useAnswer(() => mesh.approvals.get(path), [path], ["Approval"]);
  return <Loaded answer={approval}>{(value) => <ApproverPicker approval={value} />}</Loaded>;
}

/** Signs the hash of the preview that is on the screen. */
function SignForm({ item: { path, hash, needsReauthentication } }: Props) {
  async function sign(proof: string): Promise<void> {
    if (needsReauthentication) await mesh.approvals.reauthenticate(path, hash, proof);
    await mesh.approvals.sign(path, hash);
  }
  return (
    <Form submit="Approve" act={({ all }) => sign(all("proof").join())}>
      {needsReauthentication && <Input label="Your password or one-time code" name="proof" type="password" required />}
    </Form>
  );
}

export function ApprovalCard({ item }: Props) {
  const { path, activity, preview, requester, approvers, signatures, signaturesNeeded, reason, offers, since } = item;
  const refusal = offers.includes("pick") ? "Withdraw" : "Reject";
  return (
    <Card title={inWords(activity.slice(activity.indexOf(".") + 1))} aside={<Status is="approval" />}>
      <Facts
        facts={{
          "Requested by": requester,
          Approvers: approvers.join(", ") || "None picked",
          Signatures: `${signatures.length} of ${signaturesNeeded}`,
          Since: <Time at={since} />,
        }}
      />
      {item.isRevised && <p class="notice wait">This has changed since it was first requested.</p>}
      {reason && <p class="notice wait">{reason}</p>}
      <blockquote class="verbatim" aria-label="What will happen">
        {preview}
      </blockquote>
      {offers.includes("pick") && <Picker item={item} />}
      {offers.includes("sign") && <SignForm item={item} />}
      {offers.includes("reject") && (
        <details>
          <summary>{`${refusal} this request`}</summary>
          <Form isInline submit={refusal} act={({ text }) => mesh.approvals.reject(path, text("reason") || undefined)}>
            <Input label="Reason" name="reason" />
          </Form>
        </details>
      )}
    </Card>
  );
}
