import type { Command } from "commander";
import type { CorrectionRequest } from "../../../domain/documents/annotation/requests.ts";
import { placesOf } from "../../../domain/documents/document/location.ts";
import type { Trial } from "../../../domain/documents/learning/learner.ts";
import { counted, oneLine } from "../../../domain/kernel/wording.ts";
import type { AnnotationView } from "../../../services/documents/labels/annotations.ts";
import type { HeadsView, LabelsView } from "../../../services/documents/labels/labels.ts";
import type { ReviewItem } from "../../../services/documents/labels/review.ts";
import type { PackScope } from "../../../services/documents/taxonomy/taxonomy.ts";
import { listing, reading, writing } from "../../cli/answers.ts";
import { positiveInteger, wholeNumber } from "../../cli/arguments.ts";
import { show } from "../../cli/format.ts";
import type { Commands, Session } from "../../cli/task.ts";

export const withScope = (command: Command): Command =>
  command
    .option("--partition <name>", "default: default")
    .option("--pack <name>", "default: that of the partition's last ingest");

function describeLabels({ model, taxonomy, messageType, persons, organisations, addresses }: LabelsView): string {
  const line = (what: string, text: string, { confidence, correction }: { confidence: number; correction?: string }) =>
    `${what.padEnd(14)}${(correction ? "corrected" : confidence.toFixed(2)).padEnd(11)}${oneLine(text)}`;
  return [
    ...(messageType ? [line("type", messageType.name, messageType)] : []),
    ...persons.map((one) => line("person", `${one.name}: ${one.role} (${one.roleConfidence.toFixed(2)})`, one)),
    ...organisations.map((one) => line("organisation", one.name, one)),
    ...addresses.map((one) => line("address", `${one.text}: ${one.kind}`, one)),
    `\nBy ${model}, under taxonomy ${taxonomy}.`,
  ].join("\n");
}

function saying(annotation: AnnotationView): string {
  if ("note" in annotation) return annotation.note;
  const { correction } = annotation;
  if (correction.about === "messageType") return `The type is ${correction.class}.`;
  const { name, about, isFalse } = correction;
  return isFalse ? `${name} is no ${about}.` : `${name}: ${about}${correction.class ? `, ${correction.class}` : ""}.`;
}

const describeAnnotation = (annotation: AnnotationView): string =>
  `${annotation.path}\n  ${annotation.by}, ${annotation.at}: ${oneLine(saying(annotation))}`;

function describeDoubt(item: ReviewItem): string {
  const guess = [item.name, item.class].filter(Boolean).join(": ");
  const [place = item.node] = placesOf(item);
  return `${oneLine(place)}\n  ${item.about}? ${oneLine(guess)} (${item.confidence.toFixed(2)})\n  …${oneLine(item.excerpt)}…\n`;
}

const describeTrial = ({ together, pack }: Trial): string =>
  `F1 on examples kept out went from ${together.before} to ${together.after} (the pack's alone: ${pack.before} to ${pack.after})`;

const describeHeads = ({ pack, inUse, isBehind, trial, versions }: HeadsView): string =>
  [
    `${inUse === 0 ? "*" : " "} 0  the heads of the pack ${pack}`,
    ...versions.map(({ number, taxonomy, documents }) => {
      return `${number === inUse ? "*" : " "} ${number}  taxonomy ${taxonomy}, ${counted(documents, "corrected document")}`;
    }),
    ...(trial ? [`In the last training, ${describeTrial(trial)}.`] : []),
    ...(isBehind ? ["There is more to learn. Run heddle labels learn."] : []),
  ].join("\n");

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
  const annotate = (write: (session: Session) => Promise<AnnotationView>) =>
    perform(writing(write, describeAnnotation));

  labels
    .command("show <document>")
    .description("a document's labels, with confidences; name it by its path, SHA-256 or node")
    .action((name: string) => perform(reading(({ mesh }) => mesh.labels.get(name), describeLabels)));

  labels
    .command("review")
    .description("the labels of which the model is unsure, most useful first")
    .option("--partition <name>", "only this partition's")
    .option("--limit <count>", "how many", positiveInteger, 20)
    .action((flags: { partition?: string; limit: number }) =>
      perform(
        listing(async ({ mesh }) => (await mesh.labels.review(flags)).items, describeDoubt, "No label is in doubt."),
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
    .action((name: string, request: CorrectionRequest) => annotate(({ mesh }) => mesh.labels.correct(name, request)));

  labels
    .command("note <document> <text>")
    .description("put a note on a part of a document")
    .option("--part <index>", "counted from 0 (default: 0)", wholeNumber)
    .action((name: string, text: string, flags: { part?: number }) =>
      annotate(({ mesh }) => mesh.labels.note(name, text, flags)),
    );

  labels
    .command("annotations <document>")
    .description("list a document's notes and corrections")
    .action((name: string) =>
      perform(listing(({ mesh }) => mesh.labels.annotations(name), describeAnnotation, "It has none.")),
    );

  labels
    .command("withdraw <annotation>")
    .description("withdraw a note or a correction, by its node")
    .action((path: string) =>
      perform({
        access: "writes",
        async run(session) {
          await session.mesh.labels.withdraw(path);
          await show(session, { withdrawn: path }, () => `Withdrew ${path}.`);
        },
      }),
    );

  withScope(labels.command("learn"))
    .description("train on the corrections and the taxonomy now, and relabel")
    .action((scope: PackScope) => perform({ access: "runs jobs", run: (session) => learn(session, scope) }));

  withScope(labels.command("heads"))
    .description("list the versions of the heads that a partition has learned")
    .action((scope: PackScope) => perform(reading(({ mesh }) => mesh.labels.heads(scope), describeHeads)));

  withScope(labels.command("rollback"))
    .description("go back to the version of the heads before")
    .option("--to <version>", "another version; 0 is the pack's own", wholeNumber)
    .action((flags: PackScope & { to?: number }) =>
      perform(
        writing(
          ({ mesh }) => mesh.labels.rollBack(flags),
          (heads) => `${describeHeads(heads)}\nA running host relabels now. Without one, run heddle labels learn.`,
        ),
      ),
    );
};
