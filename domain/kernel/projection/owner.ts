import { dependsOnPlaces } from "../access/places.ts";
import { guardianOf } from "../access/reads.ts";
import type { RecordedEvent } from "../aggregate/definition.ts";
import { partitionOf } from "../path.ts";
import type { TableDeclaration } from "./tables.ts";

/**
 * Whom a row belongs to, and so who is shown it. The rule `path` admits those whom the access rules let read the path.
 * `node` admits those who may read a node that has conditions of its own, such as a job or a document. `subtree` admits
 * those who may read all that lies at and below the path.
 */
export type Owner = Readonly<{ path: string; rule: "path" | "node" | "subtree" }>;

/** Whoever is shown this owner's rows may read the event. So no row tells anybody of an event that they may not read. */
export function ownerOf(
  { per = "node" }: TableDeclaration,
  { path, scope }: Pick<RecordedEvent, "path" | "scope">,
): Owner {
  // No right on a folder shows the content of a job, a question or an approval in it.
  if (guardianOf(path) !== undefined) return { path, rule: "node" };
  if (per === "node") return { path, rule: dependsOnPlaces(path) ? "node" : "path" };
  return { path: (per === "scope" && scope) || partitionOf(path), rule: "subtree" };
}
