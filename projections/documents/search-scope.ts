import type { DocumentFilters } from "../../domain/documents/search/filters.ts";
import { isBelow } from "../kernel/query-places.ts";
import { recordsFor, type Viewer } from "../kernel/read-records.ts";
import { bindings, opaque, type Sql, statement } from "../kernel/sql.ts";
import { isVisible } from "../kernel/visibility.ts";
import { type AccessFilter, predicatesOf } from "./access-filter.ts";
import { passing } from "./document-filters.ts";
import { isPresent } from "./places.ts";

/** Where one search looks. */
export type Scope = Readonly<{
  schema: string;
  /**
   * `documents` returns the best part of each document, and also searches file names. The others return every matching
   * part.
   */
  finds: "documents" | "parts" | "logs";
  /** The partition that owns the schema. It is absent for the schema of the logs. */
  partition?: string;
  viewer: Viewer;
  accessFilter: AccessFilter;
  /** The caller is a job, which keeps a record of what it reads. */
  isRecorded: boolean;
  /** The caller can read everything in the schema. */
  isOpen: boolean;
  /** Only this node and what is below it. */
  root: string | undefined;
  filters: DocumentFilters;
}>;

/** The partitions that have content tables, and in which the caller can read something. */
export const contentPartitions = (sql: Sql, { paths, byPlace }: AccessFilter) =>
  sql.query<Readonly<{ partition: string; isOpen: boolean }>>(
    statement(
      `select partition, not varies as "isOpen" from heddle.content_partitions, lateral (
         select exists (select from jsonb_array_elements_text($1::text::jsonb || $2::text::jsonb) as turn where ${isBelow('turn collate "C"', "partition")})
       ) as inside (varies)
       where varies or ${isVisible("(partition || '/')", "$1::text")}`,
      paths,
      byPlace?.decides ?? "[]",
    ),
  );

/** The SQL fragments that restrict a statement to a scope. The statement must start with `with ${passed}`. */
export function within({ finds, partition, viewer, accessFilter, isOpen, root, filters }: Scope) {
  const { bind, values } = bindings();
  const sees = predicatesOf(accessFilter, bind);
  const { isJobShown } = recordsFor(viewer, bind);
  const documents = passing(filters, bind, sees);
  const anchor = root === undefined ? undefined : `${bind(root)}::text`;
  const isInRoot = (column: string) => `(${column} = ${anchor} or ${isBelow(column, `${anchor}`)})`;
  return {
    bind,
    values,
    sees,
    /** The file and attachment names of the partition's documents that the caller can see. */
    fileNames(): string {
      const isOwn = (column: string) => `starts_with(${column}, ${bind(`${partition}/`)})`;
      return `(
        select document, 0 as part, words, terms from heddle.files where ${opaque([isOwn("document"), sees.file("files")])}
        union all select child, 0, words, terms from heddle.attachments
        where ${opaque([isOwn("child"), sees.attachment("attachments")])}) as names`;
    },
    passed: `passed as materialized (${documents ?? "select"})`,
    admitsAll: isOpen && !anchor && !documents,
    /** Cheap enough for every row of a scan. `is true` makes the planner hash the set, whatever size it estimates. */
    admits: (column: string): string =>
      [
        isOpen ? "true" : sees.admits(column),
        finds === "logs" && isJobShown(column),
        anchor && isInRoot(column),
        documents && `(${column} in (table passed)) is true`,
      ]
        .filter(Boolean)
        .join(" and "),
    /** Whether the document is present and not erased. This is too expensive for every row of a scan. */
    exists: (column: string): string =>
      finds === "logs"
        ? "true"
        : `${isPresent(column)} and (select not body->'content' ? 'isErased' from heddle.nodes where nodes.path = ${column})`,
  };
}
