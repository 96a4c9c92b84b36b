import { DEPENDS_ON_PLACES, DOCUMENT_PATTERN, HOLDS_COLLECTIONS } from "../../domain/kernel/access/places.ts";
import type { Bind } from "./query-fields.ts";
import { recordOf } from "./read-records.ts";
import { json } from "./sql.ts";
import { isVisible, type Readability, type Visibility } from "./visibility.ts";

/** The SQL equivalent of `closedPlaces`. `partitions` are the partitions that have collections. */
export function closedCollections(paths: Visibility, partitions: readonly string[]): Readability {
  const readable = (bind: Bind) => {
    let bound: string | undefined;
    return (path: string) => {
      bound ??= bind(paths);
      return `(${isVisible(path, bound)} and ${path} !~ '${DEPENDS_ON_PLACES}')`;
    };
  };
  const quotesErased = (row: string, bind: Bind) =>
    partitions.length === 0
      ? "false"
      : `((${row}.node_type = 'Job' or ${row}.body ? 'reads') and exists (
          select from jsonb_array_elements_text(${recordOf(row)}) as held (entry)
          where ${bind(json(partitions))}::jsonb ? split_part(held.entry, '/', 1)
            and held.entry ~ '${DOCUMENT_PATTERN}|${HOLDS_COLLECTIONS}/$'))`;
  return { paths, readable, contentReadable: readable, quotesErased };
}
