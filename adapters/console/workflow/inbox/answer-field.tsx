import { Input, Select, TextArea } from "../../ui/fields.tsx";
import type { Field } from "./answer-schema.ts";

function titleOf(value: unknown): string {
  if (typeof value !== "boolean") return String(value);
  return value ? "Yes" : "No";
}

export function AnswerField({ field, isNested }: Readonly<{ field: Field; isNested?: boolean }>) {
  const { name, hint, required } = field;
  const common = { name, hint, required, label: required ? field.label : `${field.label} (optional)` };
  switch (field.kind) {
    case "group": {
      const members = field.members.map(([key, member]) => <AnswerField key={key} field={member} isNested />);
      if (!isNested) return <>{members}</>;
      return (
        <fieldset class="group">
          <legend>{common.label}</legend>
          {members}
        </fieldset>
      );
    }
    case "choice": {
      const options = Object.keys(field.values);
      return (
        <Select {...common} none="Choose…" options={options} titleOf={(at) => titleOf(field.values[Number(at)])} />
      );
    }
    case "integer":
    case "number":
      return <Input {...common} type="number" step={field.kind === "integer" ? 1 : "any"} />;
    case "lines":
      return <TextArea {...common} required={false} hint={`${hint ?? ""} Enter one per line.`} />;
    case "json":
      return <TextArea {...common} hint={`${hint ?? ""} Enter it as JSON.`} />;
    default:
      return <Input {...common} type={field.kind} />;
  }
}
