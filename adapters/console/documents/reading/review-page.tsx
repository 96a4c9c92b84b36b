import type { ReviewItem } from "../../../../services/documents/labels/review.ts";
import { mesh } from "../../connection.ts";
import { PAGE_ITEMS } from "../../nodes.ts";
import { useRoute } from "../../route.ts";
import { Card } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { useAnswer } from "../../use-answer.ts";
import { useMay } from "../../use-may.ts";
import { confidenceText, inWords } from "../../words.ts";
import { CorrectionForm } from "./correction-form.tsx";
import { DocumentsSection } from "./documents-page.tsx";
import { FieldForm } from "./field-form.tsx";
import { type Mark, Marked } from "./marked.tsx";
import { documentHref, fileNameOf } from "./names.ts";

function questionOf({ about, name, value }: ReviewItem): string {
  if (about === "messageType") return "What type of document is this?";
  if (about === "field") return `${inWords(name ?? "")}: is it ${value}?`;
  if (about === "role") return `Which role does ${name} have?`;
  return `Is “${name}” ${about === "person" ? "a" : "an"} ${about}?`;
}

function ReviewCard({ item }: Readonly<{ item: ReviewItem }>) {
  const { node, span, name = "", excerpt, excerptStart, confidence } = item;
  const about = item.about === "role" ? "person" : item.about;
  const marks: Mark[] = span ? [{ span: [span[0] - excerptStart, span[1] - excerptStart], kind: about }] : [];
  const mayCorrect = useMay("Update", node);
  return (
    <Card title={questionOf(item)} aside={<small>{confidenceText(confidence)}</small>}>
      <blockquote>
        <p>
          {excerptStart > 0 && "…"}
          <Marked text={excerpt} marks={marks} />…
        </p>
        <small>
          <a href={documentHref(node)}>{fileNameOf(item)}</a>
        </small>
      </blockquote>
      {mayCorrect && about === "field" && <FieldForm node={node} field={name} value={item.value ?? ""} />}
      {mayCorrect && about !== "field" && (
        <CorrectionForm node={node} about={about} place={span ?? name} chosen={item.class} />
      )}
    </Card>
  );
}

export function ReviewPage() {
  const { after } = useRoute().params;
  const uncertain = useAnswer(() => mesh.labels.review({ after, limit: PAGE_ITEMS }), [after], ["Document"]);
  return (
    <DocumentsSection>
      <Paged
        answer={uncertain}
        empty={
          <Empty title="Nothing to review">Labels that the model is unsure about appear here, most useful first.</Empty>
        }
      >
        {(items) =>
          items.map((item) => <ReviewCard key={`${item.node} ${item.about} ${item.name} ${item.span}`} item={item} />)
        }
      </Paged>
    </DocumentsSection>
  );
}
