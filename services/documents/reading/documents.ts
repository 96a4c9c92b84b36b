import type { CorrectedLabels } from "../../../domain/documents/annotation/corrected-labels.ts";
import type { Child } from "../../../domain/documents/document/content.ts";
import type { DocumentDate } from "../../../domain/documents/document/dates.ts";
import type { Located } from "../../../domain/documents/document/location.ts";
import type { Picture } from "../../../domain/documents/document/picture.ts";
import type { DocumentStatus } from "../../../domain/documents/document/state.ts";
import type { DocumentFilters } from "../../../domain/documents/search/filters.ts";
import { documentAt } from "../../../domain/kernel/access/places.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { idOf, parseSegment } from "../../../domain/kernel/path.ts";
import { type DocumentRow, findDocuments, listDocuments } from "../../../projections/documents/document-queries.ts";
import { type Page, type PageRequest, pageOf } from "../../../projections/kernel/page.ts";
import { recordAskingForDocuments } from "../access/asking.ts";
import type { Caller, ContentHost } from "../host.ts";
import { refuseUnsuitedConditions } from "./field-filters.ts";
import { locate, readerOf } from "./locate.ts";

/** A document with its status, labels, references and attachments. */
export type DocumentView = Located &
  Readonly<{
    status: DocumentStatus;
    /** Why the document, or some of its pages, could not be read. */
    reason?: string | undefined;
    date: DocumentDate;
    messageType: string | null;
    persons: readonly Readonly<{ name: string; role: string }>[];
    organisations: readonly string[];
    addresses: readonly Readonly<{ text: string; kind: string }>[];
    /** The value of each field that was found or corrected, by the field's name. */
    fields: CorrectedLabels["fields"];
    /** The ids that the document cites, and that name a file or attachment which the caller can read. */
    references: readonly string[];
    /** The other ids that the document cites. */
    dangling: readonly string[];
    /** The document's direct attachments. */
    children: readonly Child[];
    /** A model's description, if the document is a photo or another picture. */
    picture?: Picture | undefined;
    /** The whole text. It is present only if the request set `text`. */
    text?: string;
  }>;

/** Filters and paging for a list of documents. Set `text` to include each document's text. */
export type DocumentsRequest = PageRequest &
  DocumentFilters &
  Readonly<{ partition?: string | undefined; text?: boolean | undefined }>;

const viewOf = (origin: Origin, row: DocumentRow): DocumentView => ({
  ...locate(origin, row.path, row),
  status: row.state.status,
  reason: row.state.unread?.reason ?? row.state.text?.gaps,
  date: row.date,
  messageType: row.labels?.messageType?.name ?? null,
  persons: row.labels?.persons.map(({ name, role }) => ({ name, role })) ?? [],
  organisations: row.labels?.organisations.map(({ name }) => name) ?? [],
  addresses: row.labels?.addresses.map(({ text, kind }) => ({ text, kind })) ?? [],
  fields: row.labels?.fields ?? {},
  references: row.citations.filter(({ resolves }) => resolves).map(({ id }) => id),
  dangling: row.citations.filter(({ resolves }) => !resolves).map(({ id }) => id),
  children: row.children.map(({ name, document }) => ({ name, sha256: idOf(document) })),
});

async function withContent(
  { host, origin }: Caller<ContentHost>,
  row: DocumentRow,
  withText = false,
): Promise<DocumentView> {
  const { picture } = row.state;
  origin.reads?.add(row.childReads ?? []);
  const view = {
    ...viewOf(origin, row),
    ...(picture && { picture: await host.readContent(row.path, "picture", picture.content) }),
  };
  if (!withText) return view;
  const content = row.state.text && (await host.readContent(row.path, "text", row.state.text.content));
  return { ...view, text: content?.text ?? "" };
}

export async function pageOfDocuments(
  caller: Caller<ContentHost>,
  request: DocumentsRequest,
): Promise<Page<DocumentView>> {
  const { partition, text, after, limit, ...filters } = request;
  const prefix = partition === undefined ? "" : `${parseSegment(partition, "partition")}/_Ingest/`;
  const { items, next } = await caller.host.readModels.query(async (sql) => {
    const reader = await readerOf(caller, sql);
    return pageOf({ after, limit }, (window) => listDocuments(sql, reader, prefix, filters, window));
  });
  await recordAskingForDocuments(caller, partition);
  if (items.length === 0) await refuseUnsuitedConditions(caller, partition, filters);
  return { items: await Promise.all(items.map((row) => withContent(caller, row, text))), next };
}

/** Finds a document by its node's path, its SHA-256, or the path of one of its files. */
export async function getDocument(caller: Caller<ContentHost>, name: string, withText = false): Promise<DocumentView> {
  const { host, origin } = caller;
  const rows = await host.readModels.query(async (sql) => {
    const reader = await readerOf(caller, sql);
    const erasing = await host.documentAccess.erasingFilter(origin, sql);
    return findDocuments(sql, { ...reader, erasing }, name);
  });
  const [row, ...others] = rows;
  if (!row && documentAt(name) === name) origin.reads?.add([name]);
  else if (!row) await recordAskingForDocuments(caller);
  if (!row) throw new HeddleError("NodeNotFound", `No document that you can read is named ${name}.`);
  if (others.length === 0) return withContent(caller, row, withText);
  throw new HeddleError(
    "InvalidArgument",
    `${name} is in several containers. Name one node:\n${rows.map(({ path }) => path).join("\n")}`,
  );
}
