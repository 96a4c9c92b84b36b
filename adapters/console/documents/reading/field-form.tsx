import { mesh } from "../../connection.ts";
import { Input } from "../../ui/fields.tsx";
import { Action, Form } from "../../ui/forms.tsx";

type Props = Readonly<{ node: string; field: string; value: string; onDone?: () => void }>;

export const FieldForm = ({ node, field, value, onDone }: Props) => (
  <Form
    isInline
    submit="Save"
    act={({ text }) => mesh.labels.correct(node, { field, value: text("value") }).then(onDone)}
    beside={<Action label="No value" act={() => mesh.labels.correct(node, { notField: field }).then(onDone)} />}
  >
    <Input label="Value" name="value" required defaultValue={value} />
  </Form>
);
