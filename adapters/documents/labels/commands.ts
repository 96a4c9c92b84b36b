import type { CorrectionRequest } from "../../../domain/documents/annotation/requests.ts";
import { placesOf } from "../../../domain/documents/document/location.ts";
import { counted, oneLine } from "../../../domain/kernel/wording.ts";
import { describeAnnotation, describeHeads } from "../../../services/documents/labels/describe.ts";
import type { ReviewItem } from "../../../services/documents/labels/review.ts";
import type { PackScope } from "../../../services/documents/taxonomy/pack-scope.ts";
import { listing, writing } from "../../cli/answers.ts";
import { positiveInteger } from "../../cli/arguments.ts";
import { show } from "../../cli/format.ts";
import type { Commands, Session } from "../../cli/task.ts";
import { withScope } from "../taxonomy/commands.ts";

function describeReviewItem(item: ReviewItem): string {
  const guess = [item.name, item.class, item.value].filter(Boolean).join(": ");
  const [place = item.node] = placesOf(item);
  return `${oneLine(place)}\n  ${item.about}? ${oneLine(guess)} (${item.confidence.toFixed(2)})\n  …${oneLine(item.excerpt)}…\n`;
}

async function learn(session: Session, scope: PackScope): Promise<void> {
  await show(
    session,
    await session.mesh.labels.learn(scope),
    (heads) => `${describeHeads(heads)}\nRelabelled ${counted(heads.relabelled, "document")}.`,
  );
}

export const labelCommands: Commands = (program, perform) => {
  const labels = program
    .command("labels")
    .description("show, review and correct labels, and learn from the corrections");

  labels
    .command("review")
    .description("list the labels that the model is unsure of, with the most useful to review first")
    .option("--partition <name>", "list only the labels in this partition")
    .option("--limit <count>", "the number of labels to list", positiveInteger, 20)
    .action((flags: { partition?: string; limit: number }) =>
      perform(
        listing(
          async ({ mesh }) => (await mesh.labels.review(flags)).items,
          describeReviewItem,
          "There are no uncertain labels.",
        ),
      ),
    );

  labels
    .command("correct")
    .argument("<document>", "the document's node path, its SHA-256, or the path of its file in the container")
    .description("correct or confirm one label or field of a document")
    .option("--message-type <type>", "the document's correct message type")
    .option("--person <name>", "a person whom the document names; use it with --role")
    .option("--role <role>", "the correct role of the person in --person")
    .option("--organisation <name>", "an organisation that the document names")
    .option("--address <text>", "an address in the document; use it with --kind")
    .option("--kind <kind>", "the correct kind of the address in --address")
    .option("--not-person <name>", "text that was wrongly labelled as a person")
    .option("--not-organisation <name>", "text that was wrongly labelled as an organisation")
    .option("--not-address <text>", "text that was wrongly labelled as an address")
    .option("--field <name>", "a field of the document; use it with --value")
    .option("--value <value>", "the correct value of the field in --field")
    .option("--not-field <name>", "a field for which the document has no value")
    .action((name: string, request: CorrectionRequest) =>
      perform(writing(({ mesh }) => mesh.labels.correct(name, request), describeAnnotation)),
    );

  withScope(labels.command("learn"))
    .description("train on the corrections and the taxonomy now, and relabel the documents")
    .action((scope: PackScope) => perform({ access: "runs jobs", run: (session) => learn(session, scope) }));
};
