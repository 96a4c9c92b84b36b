import type { Child } from "../../domain/document/content.ts";
import type { DocumentStatus } from "../../domain/document/document.ts";
import type { Located } from "../../domain/document/location.ts";
import { pageAt } from "../../domain/document/parts.ts";
import { foldedText } from "../../domain/document/words.ts";
import type { Origin } from "../../domain/envelope.ts";
import { HeddleError } from "../../domain/errors.ts";
import { idOf, parseSegment } from "../../domain/path.ts";
import { type DocumentRow, listDocuments, type Whereabouts } from "../../projections/document-queries.ts";
import { checkLimit, type Page, type PageRequest, pageOf } from "../../projections/page.ts";
import { contentPartitions, type Match, searchPartition } from "../../projections/search.ts";
import type { Host } from "../host.ts";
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
  references: [],
  dangling: [],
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
    const views = items.map(async (row) =>
      request.text ? { ...viewOf(row), text: await this.#textOf(row) } : viewOf(row),
    );
    return { items: await Promise.all(views), next };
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

  async #textOf({ path, state }: DocumentRow): Promise<string> {
    return (state.text && (await this.#host.readContent(path, "text", state.text.content))?.text) ?? "";
  }
}
