import type { ComponentChildren, InputHTMLAttributes } from "preact";
import { useId } from "preact/hooks";

type Labelled = Readonly<{ label: string; hint?: string | undefined }>;
type Link = Readonly<{ id: string; "aria-describedby": string | undefined }>;

function Field({ label, hint, children }: Labelled & Readonly<{ children: (link: Link) => ComponentChildren }>) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

type Named = Labelled & Readonly<{ name: string; required?: boolean; defaultValue?: string | undefined }>;

type InputProps = Named &
  Pick<InputHTMLAttributes, "placeholder" | "min" | "step"> &
  Readonly<{ type?: "text" | "search" | "number" | "date" | "password"; suggestions?: readonly string[] | undefined }>;

export const Input = ({ label, hint, suggestions, type = "text", ...attributes }: InputProps) => (
  <Field label={label} hint={hint}>
    {(link) => (
      <>
        {/* Preact's types tie the other attributes to each literal type of input. */}
        <input
          {...link}
          {...attributes}
          type={type as "text"}
          autoComplete="off"
          list={suggestions && `${link.id}-list`}
        />
        {suggestions && (
          <datalist id={`${link.id}-list`}>
            {suggestions.map((value) => (
              <option key={value} value={value} />
            ))}
          </datalist>
        )}
      </>
    )}
  </Field>
);

export const TextArea = ({ label, hint, ...attributes }: Named) => (
  <Field label={label} hint={hint}>
    {(link) => <textarea {...link} {...attributes} rows={3} />}
  </Field>
);

type SelectProps = Named &
  Readonly<{
    options: readonly string[];
    titleOf?: (option: string) => string;
    /** The title of an option that stands for no choice. */
    none?: string | undefined;
    onPick?: (option: string) => void;
  }>;

export const Select = ({ label, hint, options, titleOf, none, defaultValue, onPick, ...attributes }: SelectProps) => (
  <Field label={label} hint={hint}>
    {(link) => (
      <select {...link} {...attributes} onChange={(event) => onPick?.(event.currentTarget.value)}>
        {none && <option value="">{none}</option>}
        {options.map((option) => (
          <option key={option} value={option} {...{ defaultSelected: option === defaultValue }}>
            {titleOf?.(option) ?? option}
          </option>
        ))}
      </select>
    )}
  </Field>
);

type CheckboxProps = Readonly<{ label: string; name: string; value?: string; defaultChecked?: boolean | undefined }>;

export const Checkbox = ({ label, ...attributes }: CheckboxProps) => (
  <label class="checkbox">
    <input type="checkbox" {...attributes} />
    {label}
  </label>
);
