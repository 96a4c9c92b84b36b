import type { CorrectedLabels } from "../../../../domain/documents/annotation/corrected-labels.ts";
import type { DocumentView } from "../../../../services/documents/reading/documents.ts";
import { useRoute } from "../../route.ts";
import { Card } from "../../ui/page.tsx";
import { Pager } from "../../ui/paged.tsx";
import { Status } from "../../ui/values.tsx";
import { inWords } from "../../words.ts";
import { TONES } from "../tones.ts";
import { ENTITY_KINDS, entitiesIn } from "./entities.ts";
import { type Mark, Marked } from "./marked.tsx";

const PAGE_LENGTH = 30_000;
const LINE_LENGTH_MAX = 1_000;

/** A page ends at a line break, or else at a space, so that it seldom splits a name. */
function endOfPage(text: string, from: number): number {
  const end = from + PAGE_LENGTH;
  if (end >= text.length) return text.length;
  const ahead = text.slice(end, end + LINE_LENGTH_MAX);
  return end + 1 + (ahead.includes("\n") ? ahead.indexOf("\n") : ahead.indexOf(" "));
}

const marksOf = (labels: CorrectedLabels, from: number): readonly Mark[] =>
  entitiesIn(labels).flatMap((entity) =>
    entity.spans.map(
      ([start, end]): Mark => ({
        span: [start - from, end - from],
        kind: entity.about,
        title: inWords(entity.class ?? entity.about),
      }),
    ),
  );

const Legend = () => (
  <small>
    {ENTITY_KINDS.map((kind) => (
      <>
        <mark class={kind}>{inWords(kind)}</mark>{" "}
      </>
    ))}
  </small>
);

export function DocumentText({
  view: { text = "", status, reason, picture },
  labels,
}: Readonly<{ view: DocumentView; labels: CorrectedLabels | undefined }>) {
  const from = Number(useRoute().params.after) || 0;
  const end = endOfPage(text, from);
  return (
    <Card title="Text" aside={labels ? <Legend /> : <Status is={status} tones={TONES} />}>
      {text === "" ? (
        <p class="quiet">{reason ?? "There is no text to show."}</p>
      ) : (
        <div class="verbatim prose" dir="auto">
          <Marked text={text.slice(from, end)} marks={labels ? marksOf(labels, from) : []} />
        </div>
      )}
      {picture && <blockquote>{`A model's description of this picture: ${picture.caption}`}</blockquote>}
      <Pager next={end < text.length ? `${end}` : undefined} />
    </Card>
  );
}
