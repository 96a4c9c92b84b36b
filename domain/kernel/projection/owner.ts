import { dependsOnPlaces } from "../access/places.ts";
import { guardianOf } from "../access/reads.ts";
import type { RecordedEvent } from "../aggregate/definition.ts";
import { partitionOf } from "../path.ts";
import type { TableDeclaration } from "./tables.ts";

/**
 * The path that a row belongs to, and the rule that decides who sees it. `path` requires Read on the path. `node`
 * requires being able to read a node with rules of its own, such as a job or a document. `subtree` requires Read on
 * everything at and below the path.
 */
export type Owner = Readonly<{ path: string; rule: "path" | "node" | "subtree" }>;

/** Chooses an owner whose readers can all read the event, so that no row reveals an unreadable event. */
export function ownerOf(
  { per = "node" }: TableDeclaration,
  { path, scope }: Pick<RecordedEvent, "path" | "scope">,
): Owner {
  // A right on a folder does not reveal the content of a job, a question or an approval in it.
  if (guardianOf(path) !== undefined) return { path, rule: "node" };
  if (per === "node") return { path, rule: dependsOnPlaces(path) ? "node" : "path" };
  return { path: (per === "scope" && scope) || partitionOf(path), rule: "subtree" };
}
