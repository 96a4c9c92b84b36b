import { placesOf } from "../../../domain/documents/document/location.ts";
import { counted, oneLine } from "../../../domain/kernel/wording.ts";
import type { PersonDecisionView, PersonMention, PersonSummary, PersonView } from "./persons.ts";

export const describeSummary = ({ id, partition, name, roles, documentCount }: PersonSummary): string =>
  `${id.padEnd(27)}${oneLine(name)}: ${roles.join(", ")} (${counted(documentCount, "document")} in ${partition})`;

export function describeMention(mention: PersonMention): string {
  const [place = mention.node] = placesOf(mention);
  return [
    `${mention.id.padEnd(27)}${mention.day}  ${oneLine(place)}: ${oneLine(mention.name)}, ${mention.role}`,
    ...mention.evidence.map(({ kind, value }) => `  ${kind.padEnd(10)}${oneLine(value)}`),
  ].join("\n");
}

const describeDecision = ({ id, kind, by, at, mentions }: PersonDecisionView): string =>
  `${id}  ${kind} of ${mentions.join(" and ")}, by ${by} at ${at}`;

export const describeDecided = ({ id, kind }: PersonDecisionView): string =>
  `The ${kind} is recorded. To undo it, run: heddle persons undo ${id}`;

export function describePerson(person: PersonView): string {
  const section = (title: string, lines: readonly string[]) => (lines.length > 0 ? ["", title, ...lines] : []);
  const isCut = person.mentions.length < person.documentCount;
  return [
    describeSummary(person),
    ...section("Mentions:", person.mentions.map(describeMention)),
    ...(isCut ? [`For all of them, run: heddle persons mentions ${person.id}`] : []),
    ...section("Merges and splits:", person.decisions.map(describeDecision)),
    ...section("May be the same person:", person.suggestions.map(describeSummary)),
  ].join("\n");
}
