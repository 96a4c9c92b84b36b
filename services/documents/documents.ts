import { z } from "zod";
import type { Child } from "../../domain/document/content.ts";
import type { DocumentStatus } from "../../domain/document/document.ts";
import type { Located } from "../../domain/document/location.ts";
import { pageAt } from "../../domain/document/parts.ts";
import { foldedText } from "../../domain/document/words.ts";
import type { Origin } from "../../domain/envelope.ts";
import { HeddleError } from "../../domain/errors.ts";
import { isStorableText } from "../../domain/json.ts";
import { parseArgument } from "../../domain/parse-argument.ts";
import { idOf, parseSegment } from "../../domain/path.ts";
import {
  type DocumentRow,
  findDocuments,
  listDocuments,
  type Whereabouts,
} from "../../projections/document-queries.ts";
import { checkLimit, type Page, type PageRequest, pageOf } from "../../projections/page.ts";
import { contentPartitions, type Match, searchPartition } from "../../projections/search.ts";
import type { ApprovalView, RequestOptions } from "../approvals/approvals.ts";
import type { Host } from "../host.ts";
import { reparse } from "../ingestion/reparse.ts";
import { snippetOf } from "./snippet.ts";

export type DocumentView = Located &
  Readonly<{
    status: DocumentStatus;
    reason?: string | undefined;
    messageType: string | null;
    persons: readonly Readonly<{ name: string; role: string }>[];
    organisations: readonly string[];
    addresses: readonly Readonly<{ text: string; kind: string }>[];
    references: readonly string[];
    dangling: readonly string[];
    children: readonly Child[];
    text?: string;
  }>;

export type SearchHit = Located & Readonly<{ page?: number | undefined; snippet: string; score: number }>;

export type SearchOptions = Readonly<{ limit?: number | undefined; partition?: string | undefined }>;

export type DocumentsRequest = PageRequest & Readonly<{ partition?: string | undefined; text?: boolean | undefined }>;

const storableText = z.string().refine(isStorableText, "It holds NUL or broken Unicode.");

const QUERY_LENGTH_MAX = 2_000;

export const locate = (node: string, { files, parents }: Whereabouts): Located => ({
  sha256: idOf(node),
  node,
  paths: files,
  attachedTo: parents.map(({ document, files, name }) => ({ sha256: idOf(document), paths: files, name })),
});

const viewOf = (row: DocumentRow): DocumentView => ({
  ...locate(row.path, row),
  status: row.state.status,
  reason: row.state.unread?.reason,
  messageType: row.labels?.messageType?.name ?? null,
  persons: row.labels?.persons.map(({ name, role }) => ({ name, role })) ?? [],
  organisations: row.labels?.organisations.map(({ name }) => name) ?? [],
  addresses: row.labels?.addresses.map(({ text, kind }) => ({ text, kind })) ?? [],
  references: row.citations.filter(({ resolves }) => resolves).map(({ id }) => id),
  dangling: row.citations.filter(({ resolves }) => !resolves).map(({ id }) => id),
  children: row.children.map(({ name, document }) => ({ name, sha256: idOf(document) })),
});

function hitOf(match: Match, words: string): SearchHit {
  const { snippet, offset } = snippetOf(match, words);
  const score = Math.round(match.score * 1e4) / 1e4;
  return { ...locate(match.document, match), page: pageAt(match.pageStarts, offset), snippet, score };
}

/** `mesh.documents`. */
export class Documents {
  readonly #host: Host;
  readonly #origin: Origin;

  constructor(host: Host, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
  }

  /** The documents that are still in their containers, in the order of their nodes' paths. */
  async list(request: DocumentsRequest = {}): Promise<Page<DocumentView>> {
    const prefix = request.partition === undefined ? "" : `${parseSegment(request.partition, "partition")}/_Ingest/`;
    const visibility = await this.#host.access.visibility(this.#origin);
    const { items, next } = await this.#host.readModels.query((sql) =>
      pageOf(request, (window) => listDocuments(sql, visibility, prefix, window)),
    );
    return { items: await Promise.all(items.map((row) => this.#view(row, request.text))), next };
  }

  /** By its node, its SHA-256, or the path of one of its files. */
  async get(name: string, { text = false } = {}): Promise<DocumentView> {
    const visibility = await this.#host.access.visibility(this.#origin);
    const rows = await this.#host.readModels.query((sql) =>
      findDocuments(sql, visibility, parseArgument(storableText, name, "The name")),
    );
    const [row, ...others] = rows;
    if (!row) throw new HeddleError("NodeNotFound", `No document that you can read goes by ${name}.`);
    if (others.length === 0) return this.#view(row, text);
    throw new HeddleError(
      "InvalidArgument",
      `${name} is in several containers. Name one node:\n${rows.map(({ path }) => path).join("\n")}`,
    );
  }

  /** Parses a document again that could not be read, and gives the outcome. `password` is `env:NAME` or `file:PATH`. */
  async reparse(name: string, { password }: { password?: string | undefined } = {}): Promise<DocumentView> {
    const { node } = await this.get(name);
    await reparse(this.#host, this.#origin, node, password);
    return this.get(node);
  }

  /** Asks for a document to be erased, with what only it contains. Someone who holds Delete on it must approve. */
  async requestErasure(name: string, options: RequestOptions = {}): Promise<ApprovalView> {
    const { node } = await this.get(name);
    return this.#host
      .meshFor(this.#origin)
      .approvals.request(this.#host.ingestion.erasure, { document: node }, options);
  }

  /** By meaning and by exact words. Best first, and one hit for each document. */
  async search(query: string, { limit = 10, partition }: SearchOptions = {}): Promise<readonly SearchHit[]> {
    checkLimit(limit);
    if (query.trim() === "" || query.length > QUERY_LENGTH_MAX) {
      throw new HeddleError("InvalidArgument", `A query has from 1 to ${QUERY_LENGTH_MAX} characters.`);
    }
    const { models, readModels } = this.#host;
    // The model and the database each take a moment to open, and can do so side by side.
    const [vector] = await Promise.all([models.embedQuery(query), readModels.query(contentPartitions)]);
    const words = foldedText(query);
    const visibility = await this.#host.access.visibility(this.#origin);
    const matches = await readModels.query(async (sql) => {
      const partitions = (await contentPartitions(sql)).filter((name) => name === (partition ?? name));
      const search = { vector, model: models.embeddingModel, words, limit, visibility };
      return (await Promise.all(partitions.map((name) => searchPartition(sql, name, search)))).flat();
    });
    return matches
      .sort((a, b) => b.score - a.score || (a.document < b.document ? -1 : 1))
      .slice(0, limit)
      .map((match) => hitOf(match, words));
  }

  async #view(row: DocumentRow, withText = false): Promise<DocumentView> {
    if (!withText) return viewOf(row);
    const content = row.state.text && (await this.#host.readContent(row.path, "text", row.state.text.content));
    return { ...viewOf(row), text: content?.text ?? "" };
  }
}
