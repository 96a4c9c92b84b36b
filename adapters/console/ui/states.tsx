import type { ComponentChildren } from "preact";
import { hasCode, messageOf } from "../../../domain/kernel/errors.ts";
import type { Answer } from "../use-answer.ts";

export const Empty = ({ title, children }: Readonly<{ title: string; children?: ComponentChildren }>) => (
  <div class="empty">
    <p class="empty-title">{title}</p>
    {children && <p>{children}</p>}
  </div>
);

export const Problem = ({ error }: Readonly<{ error: unknown }>) => (
  <p class="notice bad" role="alert">
    {messageOf(error)}
  </p>
);

export const Loading = () => (
  <p class="loading" role="status">
    Loading…
  </p>
);

type LoadedProps<Value> = Readonly<{ answer: Answer<Value>; children: (value: Value) => ComponentChildren }>;

export function Loaded<Value>({ answer, children }: LoadedProps<Value>) {
  if (answer.status === "loading") return <Loading />;
  if (answer.status === "ready") return <>{children(answer.value)}</>;
  const { error, askAgain } = answer;
  if (hasCode(error, "AccessDenied")) return <Empty title="You have no access to this">{messageOf(error)}</Empty>;
  if (hasCode(error, "NodeNotFound")) return <Empty title="Not found">{messageOf(error)}</Empty>;
  return (
    <div class="empty" role="alert">
      <p class="empty-title">This could not be loaded</p>
      <p class="verbatim">{messageOf(error)}</p>
      <button type="button" onClick={askAgain}>
        Try again
      </button>
    </div>
  );
}
