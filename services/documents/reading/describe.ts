import { placesOf } from "../../../domain/documents/document/location.ts";
import { valueText } from "../../../domain/documents/fields/field.ts";
import { counted, oneLine } from "../../../domain/kernel/wording.ts";
import type { DocumentView } from "./documents.ts";
import type { PartAnswer } from "./parts.ts";
import type { LogHit, SearchHit } from "./search.ts";

export const NOTHING_FOUND = "Nothing was found.";

export function describeDocument(document: DocumentView): string {
  const { status, reason, messageType, persons, organisations, addresses, references, dangling, node, text } = document;
  const [place = node, ...elsewhere] = placesOf(document);
  const facts = {
    reason,
    "also at": elsewhere.join("; "),
    picture: document.picture?.caption,
    type: messageType,
    persons: persons.map(({ name, role }) => `${name} (${role})`).join("; "),
    organisations: organisations.join("; "),
    addresses: addresses.map((address) => address.text).join("; "),
    fields: Object.entries(document.fields)
      .map(([name, field]) => `${name}: ${valueText(field)}`)
      .join("; "),
    references: references.join("; "),
    dangling: dangling.join("; "),
    node,
  };
  const lines = Object.entries(facts).flatMap(([label, value]) =>
    value ? [`  ${label.padEnd(14)}${oneLine(value)}`] : [],
  );
  return [`${oneLine(place)} (${status})`, ...lines, ...(text ? ["", text.replace(/^(?=.)/gm, "    ")] : []), ""].join(
    "\n",
  );
}

export const describeHit = (place: string, { score, page, snippet }: SearchHit | LogHit): string =>
  `${score.toFixed(2)}  ${oneLine(place)}${page === undefined ? "" : `, page ${page}`}\n      ${snippet}`;

export const placeOfHit = (hit: SearchHit): string => placesOf(hit)[0] ?? hit.node;

export function describePart(part: PartAnswer): string {
  if (!part.found)
    return `Part ${part.index} was not found: there ${part.total === 1 ? "is" : "are"} ${counted(part.total, "part")}, from 0.`;
  return `${part.path} (of ${part.total}${part.page === undefined ? "" : `, page ${part.page}`})\n\n${part.text}`;
}
