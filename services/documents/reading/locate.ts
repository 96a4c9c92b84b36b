import type { Located } from "../../../domain/documents/document/location.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { idOf } from "../../../domain/kernel/path.ts";
import type { Locations, Reader } from "../../../projections/documents/document-queries.ts";
import type { Sql } from "../../../projections/kernel/sql.ts";
import type { Caller, ContentHost } from "../host.ts";

export const readerOf = async ({ host, origin }: Caller<ContentHost>, sql: Sql): Promise<Reader> => ({
  accessFilter: await host.documentAccess.accessFilter(origin, sql),
  isRecorded: origin.reads !== undefined,
});

/** Builds a document's location. If the caller is a job, each place that it is shown goes into its read record. */
export function locate(origin: Origin, node: string, { files, parents, reads }: Locations): Located {
  origin.reads?.add(reads?.length ? reads : [node]);
  return {
    sha256: idOf(node),
    node,
    paths: files,
    attachedTo: parents.map(({ document, files, name }) => ({ sha256: idOf(document), paths: files, name })),
  };
}
