import type { ComponentChildren } from "preact";
import type { Span } from "../../../../domain/documents/document/labels.ts";

export type Mark = Readonly<{ span: Span; kind?: string; title?: string }>;

/** Text with highlighted spans. If two spans overlap, only the one that starts first is highlighted. */
export function Marked({ text, marks }: Readonly<{ text: string; marks: readonly Mark[] }>) {
  const pieces: ComponentChildren[] = [];
  let shown = 0;
  for (const { span, kind, title } of marks.toSorted((a, b) => a.span[0] - b.span[0])) {
    const [start, end] = span;
    if (start < shown || start >= text.length) continue;
    pieces.push(
      text.slice(shown, start),
      <mark class={kind} title={title}>
        {text.slice(start, end)}
      </mark>,
    );
    shown = end;
  }
  return (
    <>
      {pieces}
      {text.slice(shown)}
    </>
  );
}
