import { z } from "zod";
import type { Child } from "../../../domain/documents/document/content.ts";
import type { DocumentDate } from "../../../domain/documents/document/dates.ts";
import type { Located } from "../../../domain/documents/document/location.ts";
import type { Picture } from "../../../domain/documents/document/picture.ts";
import type { DocumentStatus } from "../../../domain/documents/document/state.ts";
import { DOCUMENT_FILTERS, type DocumentFilters, filtersSchema } from "../../../domain/documents/search/filters.ts";
import { documentAt } from "../../../domain/kernel/access/places.ts";
import { parsePlace } from "../../../domain/kernel/audit/causes.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { isStorableText } from "../../../domain/kernel/json.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { idOf, parseSegment } from "../../../domain/kernel/path.ts";
import { type DocumentRow, findDocuments, listDocuments } from "../../../projections/documents/document-queries.ts";
import { type Page, type PageRequest, pageOf } from "../../../projections/kernel/page.ts";
import { recordAskingForDocuments } from "../../kernel/access/asking.ts";
import type { ApprovalView, RequestOptions } from "../../workflow/approvals/approvals.ts";
import type { DocumentsHost } from "../host.ts";
import { reparse } from "../ingestion/reparse.ts";
import { findErasureTarget } from "./erasure-target.ts";
import { locate, readerOf } from "./locate.ts";
import { type OriginalFile, readOriginal } from "./original.ts";
import { type PartAnswer, readPart } from "./parts.ts";
import {
  type LogHit,
  type LogSearchOptions,
  type PartHits,
  type PartSearchOptions,
  type SearchHit,
  type SearchOptions,
  searchDocuments,
  searchLogs,
  searchParts,
} from "./search.ts";

export type DocumentView = Located &
  Readonly<{
    status: DocumentStatus;
    reason?: string | undefined;
    date: DocumentDate;
    messageType: string | null;
    persons: readonly Readonly<{ name: string; role: string }>[];
    organisations: readonly string[];
    addresses: readonly Readonly<{ text: string; kind: string }>[];
    references: readonly string[];
    dangling: readonly string[];
    children: readonly Child[];
    /** For a picture without text, once a model has looked at it. */
    picture?: Picture | undefined;
    text?: string;
  }>;

export type DocumentsRequest = PageRequest &
  DocumentFilters &
  Readonly<{ partition?: string | undefined; text?: boolean | undefined }>;

const storableText = z.string().refine(isStorableText, "It holds NUL or broken Unicode.");

const viewOf = (origin: Origin, row: DocumentRow): DocumentView => ({
  ...locate(origin, row.path, row),
  status: row.state.status,
  reason: row.state.unread?.reason ?? row.state.text?.gaps,
  date: row.date,
  messageType: row.labels?.messageType?.name ?? null,
  persons: row.labels?.persons.map(({ name, role }) => ({ name, role })) ?? [],
  organisations: row.labels?.organisations.map(({ name }) => name) ?? [],
  addresses: row.labels?.addresses.map(({ text, kind }) => ({ text, kind })) ?? [],
  references: row.citations.filter(({ resolves }) => resolves).map(({ id }) => id),
  dangling: row.citations.filter(({ resolves }) => !resolves).map(({ id }) => id),
  children: row.children.map(({ name, document }) => ({ name, sha256: idOf(document) })),
});

/** `mesh.documents`. */
export class Documents {
  readonly #host: DocumentsHost;
  readonly #origin: Origin;

  constructor(host: DocumentsHost, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
  }

  /** The documents that are still in their containers, in the order of their nodes' paths. */
  async list(request: DocumentsRequest = {}): Promise<Page<DocumentView>> {
    const prefix = request.partition === undefined ? "" : `${parseSegment(request.partition, "partition")}/_Ingest/`;
    const filters = parseArgument(filtersSchema, request, "A filter");
    const { items, next } = await this.#host.readModels.query(async (sql) => {
      const reader = await readerOf({ host: this.#host, origin: this.#origin }, sql);
      return pageOf(request, (window) => listDocuments(sql, reader, prefix, filters, window), [
        "partition",
        "text",
        ...DOCUMENT_FILTERS,
      ]);
    });
    await recordAskingForDocuments({ host: this.#host, origin: this.#origin }, request.partition);
    return { items: await Promise.all(items.map((row) => this.#view(row, request.text))), next };
  }

  /** By its node, its SHA-256, or the path of one of its files. */
  async get(name: string, { text = false } = {}): Promise<DocumentView> {
    const rows = await this.#host.readModels.query(async (sql) => {
      const reader = await readerOf({ host: this.#host, origin: this.#origin }, sql);
      const erasing = await this.#host.documentAccess.erasingSight(this.#origin, sql);
      return findDocuments(sql, { ...reader, erasing }, parseArgument(storableText, name, "The name"));
    });
    const [row, ...others] = rows;
    if (!row && documentAt(name) === name) this.#origin.reads?.add([name]);
    else if (!row) await recordAskingForDocuments({ host: this.#host, origin: this.#origin });
    if (!row) throw new HeddleError("NodeNotFound", `No document that you can read goes by ${name}.`);
    if (others.length === 0) return this.#view(row, text);
    throw new HeddleError(
      "InvalidArgument",
      `${name} is in several containers. Name one node:\n${rows.map(({ path }) => path).join("\n")}`,
    );
  }

  /** The file's bytes, read from its container now. Whoever may read the document may have them, until it is erased. */
  async original(name: string): Promise<OriginalFile> {
    return readOriginal(this.#host, this.#origin, await this.get(name));
  }

  /** Parses a document again that could not be read, and gives the outcome. `password` is `env:NAME` or `file:PATH`. */
  async reparse(name: string, { password }: { password?: string | undefined } = {}): Promise<DocumentView> {
    const { node } = await this.get(name);
    await reparse(this.#host, this.#origin, node, password);
    return this.get(node);
  }

  /**
   * Asks for a document to be erased in its whole partition, with what only it contains. A file's path or place means
   * all its versions. Someone who holds Delete on them must approve.
   */
  async requestErasure(name: string, options: RequestOptions = {}): Promise<ApprovalView> {
    const target = await findErasureTarget(this.#host, this.#origin, parseArgument(storableText, name, "The name"));
    const { cause, reads } = this.#origin;
    const askedBy = reads && cause && parsePlace(cause).path;
    const input = askedBy ? { ...target, askedBy } : target;
    return this.#host.meshFor(this.#origin).approvals.request(this.#host.ingestion.erasure, input, options);
  }

  /** By meaning and by exact words. Best first, and one hit for each document. */
  search(query: string, options: SearchOptions = {}): Promise<readonly SearchHit[]> {
    return searchDocuments({ host: this.#host, origin: this.#origin }, query, options);
  }

  /** Like `search`, with a hit for every part, in the place that `node` or `namespace` names. */
  searchParts(query: string, options: PartSearchOptions = {}): Promise<PartHits> {
    return searchParts({ host: this.#host, origin: this.#origin }, query, options);
  }

  /** The parts of jobs' logs, by their words. A host that embeds logs finds them by meaning too. */
  searchLogs(query: string, options: LogSearchOptions = {}): Promise<readonly LogHit[]> {
    return searchLogs({ host: this.#host, origin: this.#origin }, query, options);
  }

  /** One part of a document or of a job's log, counted from 0. Out of range, the answer is not `found`. */
  part(node: string, index: number): Promise<PartAnswer> {
    return readPart({ host: this.#host, origin: this.#origin }, node, index);
  }

  async #view(row: DocumentRow, withText = false): Promise<DocumentView> {
    const { picture } = row.state;
    this.#origin.reads?.add(row.childReads ?? []);
    const view = {
      ...viewOf(this.#origin, row),
      ...(picture && { picture: await this.#host.readContent(row.path, "picture", picture.content) }),
    };
    if (!withText) return view;
    const content = row.state.text && (await this.#host.readContent(row.path, "text", row.state.text.content));
    return { ...view, text: content?.text ?? "" };
  }
}
