import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { go, useRoute } from "../route.ts";
import { Problem } from "./states.tsx";

/** Runs one action at a time, and keeps the error of the last one. */
function useAction() {
  const [state, setState] = useState<{ isBusy: boolean; problem?: ComponentChildren }>({ isBusy: false });
  async function run(action: () => unknown): Promise<void> {
    if (state.isBusy) return;
    setState({ isBusy: true });
    try {
      await action();
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, problem: <Problem error={error} /> });
    }
  }
  return { ...state, run };
}

type ActionProps = Readonly<{
  label: string;
  /** Lets screen readers tell this button from the same button in other rows. */
  subject?: string;
  isPrimary?: boolean;
  /** A confirmation to ask for first, for an action that is hard to undo. */
  question?: string | undefined;
  act: () => unknown;
}>;

export function Action({ label, subject, isPrimary, question, act }: ActionProps) {
  const { isBusy, problem, run } = useAction();
  return (
    <>
      <button
        type="button"
        class={isPrimary ? "primary" : undefined}
        aria-label={subject && `${label} ${subject}`}
        aria-disabled={isBusy}
        onClick={() => (!question || confirm(question)) && run(act)}
      >
        {label}
      </button>
      {problem}
    </>
  );
}

/** What was typed, by the names of the fields. */
export type Entered = Readonly<{ text: (name: string) => string; all: (name: string) => readonly string[] }>;

function enteredIn(form: HTMLFormElement): Entered {
  const data = new FormData(form);
  return { text: (name) => String(data.get(name) ?? "").trim(), all: (name) => data.getAll(name).map(String) };
}

type FormProps = Readonly<{
  submit: string;
  act: (entered: Entered) => unknown;
  /** Puts the fields and the button on one line if they fit. */
  isInline?: boolean;
  /** Further buttons. */
  beside?: ComponentChildren;
  children?: ComponentChildren;
}>;

/** A form that is cleared after a success, and keeps what was typed after a failure. */
export function Form({ submit, act, isInline, beside, children }: FormProps) {
  const { isBusy, problem, run } = useAction();
  async function send(form: HTMLFormElement): Promise<void> {
    await act(enteredIn(form));
    form.reset();
  }
  return (
    <form
      class={isInline ? "inline" : undefined}
      onSubmit={(event) => {
        event.preventDefault();
        void run(() => send(event.currentTarget));
      }}
    >
      {children}
      <div class="actions">
        <button type="submit" class="primary" aria-disabled={isBusy}>
          {submit}
        </button>
        {beside}
      </div>
      {problem}
    </form>
  );
}

/**
 * A form whose fields become the parameters of the page's address. Set each field's `defaultValue` to its parameter.
 */
export function Filters({ label, children }: Readonly<{ label: string; children: ComponentChildren }>) {
  const { page } = useRoute();
  return (
    <search aria-label={label}>
      <form
        class="inline"
        onSubmit={(event) => {
          event.preventDefault();
          const fields = [...new FormData(event.currentTarget)];
          go(page, Object.fromEntries(fields.map(([name, value]) => [name, String(value).trim()])));
        }}
        ref={useResetOnNavigation()}
      >
        {children}
      </form>
    </search>
  );
}

/** Resets the form on navigation, so that Back and Forward also restore the filters. */
function useResetOnNavigation() {
  const { params } = useRoute();
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => form.current?.reset(), [params]);
  return form;
}
