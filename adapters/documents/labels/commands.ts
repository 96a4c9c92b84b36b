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
  const guess = [item.name, item.class].filter(Boolean).join(": ");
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
    .description("the labels of which the model is unsure, most useful first")
    .option("--partition <name>", "only this partition's")
    .option("--limit <count>", "how many", positiveInteger, 20)
    .action((flags: { partition?: string; limit: number }) =>
      perform(
        listing(
          async ({ mesh }) => (await mesh.labels.review(flags)).items,
          describeReviewItem,
          "No label is in doubt.",
        ),
      ),
    );

  labels
    .command("correct <document>")
    .description("correct or confirm one label")
    .option("--message-type <type>", "the document's type")
    .option("--person <name>", "a person, with --role")
    .option("--role <role>", "that person's role")
    .option("--organisation <name>", "an organisation")
    .option("--address <text>", "an address, with --kind")
    .option("--kind <kind>", "that address's kind")
    .option("--not-person <name>", "what was wrongly taken for a person")
    .option("--not-organisation <name>", "what was wrongly taken for an organisation")
    .option("--not-address <text>", "what was wrongly taken for an address")
    .action((name: string, request: CorrectionRequest) =>
      perform(writing(({ mesh }) => mesh.labels.correct(name, request), describeAnnotation)),
    );

  withScope(labels.command("learn"))
    .description("train on the corrections and the taxonomy now, and relabel")
    .action((scope: PackScope) => perform({ access: "runs jobs", run: (session) => learn(session, scope) }));
};
