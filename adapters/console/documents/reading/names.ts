import type { DocumentDate } from "../../../../domain/documents/document/dates.ts";
import { type Located, placesOf } from "../../../../domain/documents/document/location.ts";
import { idOf } from "../../../../domain/kernel/path.ts";
import { hrefOf } from "../../route.ts";

export const fileNameOf = ({ paths, attachedTo, sha256 }: Located): string =>
  idOf(paths[0] ?? attachedTo[0]?.name ?? sha256.slice(0, 12));

/** Describes the document's first place, and how many other places it has. */
export function whereIs(document: Located): string {
  const [first = "No longer in its container", ...others] = placesOf(document);
  return others.length > 0 ? `${first}, and ${others.length} more` : first;
}

export const dayOf = ({ day, source }: DocumentDate): string =>
  `${source === "document" ? "dated" : "ingested"} ${day}`;

export const documentHref = (path: string): string => hrefOf("document", { path });
