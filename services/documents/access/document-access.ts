import { LRUCache } from "lru-cache";
import { CallerRules, READING } from "../../../domain/documents/access/caller-rules.ts";
import { keepsNoText } from "../../../domain/documents/access/erased.ts";
import { document as documentKind } from "../../../domain/documents/document/document.ts";
import { type DocumentEvent, sourceIn } from "../../../domain/documents/document/state.ts";
import { AccessDeniedError, type Right } from "../../../domain/kernel/access/permissions.ts";
import { documentAt, PLACES } from "../../../domain/kernel/access/places.ts";
import { type Guardian, mayHoldDocuments, type Reads } from "../../../domain/kernel/access/reads.ts";
import type { Origin, Recorded } from "../../../domain/kernel/envelope.ts";
import { namespaceOf, partitionOf } from "../../../domain/kernel/path.ts";
import { type AccessFilter, readabilityOf } from "../../../projections/documents/access-filter.ts";
import { type CompiledAccess, compileAccess } from "../../../projections/documents/compile-access.ts";
import { isErasedAmong } from "../../../projections/documents/erasures.ts";
import {
  isContentVisible,
  isNodeVisible,
  isSourceVisible,
  isWhollyVisible,
  occurrencesRuledBy,
  placesVersion,
} from "../../../projections/documents/occurrence-queries.ts";
import { changesTo, type NodeChange } from "../../../projections/kernel/projection.ts";
import type { Sql } from "../../../projections/kernel/sql.ts";
import type { Readability } from "../../../projections/kernel/visibility.ts";
import { keyOf } from "../../kernel/access/access.ts";
import type { PlaceRights } from "../../kernel/access/place-rights.ts";
import type { Core } from "../../kernel/core.ts";

type Known = Readonly<{
  rulesVersion: number;
  callerRules: CallerRules;
  compiledByRights: Map<string, CompiledAccess>;
}>;

const ERASING: readonly Right[] = ["Read", "Delete"];

/**
 * Checks rights on documents, which follow from their places. It queries the read models only if the rules alone cannot
 * decide.
 */
export class DocumentAccess implements PlaceRights {
  readonly checkScope: PlaceRights["checkScope"];
  readonly #access: Core["access"];
  readonly #readModels: Core["readModels"];
  readonly #known = new LRUCache<string, Known>({ max: 1_000 });
  /** Counts the changes of the rules. */
  #rulesVersion = 0;

  constructor({ access, readModels }: Pick<Core, "access" | "readModels">, checkScope: PlaceRights["checkScope"]) {
    this.checkScope = checkScope;
    this.#access = access;
    this.#readModels = readModels;
    access.changes$.subscribe(() => {
      this.#rulesVersion++;
      this.#known.clear();
    });
  }

  /**
   * Checks a right on any path that depends on documents. For an unknown document, the right is needed on the whole
   * collection.
   */
  allows(origin: Origin, right: Right, path: string): Promise<boolean> {
    return this.#verdict(origin, [right], path, (sql, accessFilter) => isNodeVisible(sql, accessFilter, path));
  }

  /** Whether the caller may read a document's text and everything derived from it, as opposed to its events. */
  async allowsContent(origin: Origin, path: string): Promise<boolean> {
    if (!documentAt(path)) return this.allows(origin, "Read", path);
    const { callerRules } = await this.#knownOf(origin);
    if (callerRules.verdict(ERASING, path)) return true;
    if (callerRules.verdict(READING, path) === false) return false;
    return this.#readModels.query(async (sql) =>
      isContentVisible(sql, await this.accessFilter(origin, sql), await this.erasingFilter(origin, sql), path),
    );
  }

  /** Like `Access.require` with Read, for a document's text and everything derived from it. */
  async requireContent(origin: Origin, path: string): Promise<void> {
    await this.#access.require(origin, "Read", path);
    const isGuarded = documentAt(path) && (await this.#access.rules()).partition(partitionOf(path));
    if (isGuarded && !(await this.allowsContent(origin, path)))
      throw new AccessDeniedError(origin.actor, "Delete", path);
  }

  mayQuote(guardian: Guardian): boolean {
    return !keepsNoText(guardian);
  }

  async quotesErased(guardian: Guardian, reads: Reads, begunAt: string): Promise<boolean> {
    if (keepsNoText(guardian) || !reads.some(mayHoldDocuments)) return false;
    return this.#readModels.query((sql) => isErasedAmong(sql, reads, begunAt));
  }

  hidesEventsOf(path: string): boolean {
    return documentKind.owns(path);
  }

  mayHide({ path, event }: Recorded): boolean {
    return documentKind.owns(path) && sourceIn(event as DocumentEvent) !== undefined;
  }

  /** Hides the events in which a document arrived at, or left, a place that the caller may not read. */
  async showsEvent(origin: Origin, { path: document, event }: Recorded): Promise<boolean> {
    const source = documentKind.owns(document) ? sourceIn(event as DocumentEvent) : undefined;
    if (!source) return true;
    const isShown = await this.#verdict(origin, READING, document, (sql, accessFilter) =>
      isSourceVisible(sql, accessFilter, document, source),
    );
    if (isShown) origin.reads?.add([`${document}${PLACES}`]);
    return isShown;
  }

  /** Moving a document can change the rights on its attachments, and on everything below their nodes. */
  async shiftsRights(origin: Origin, changes: readonly NodeChange[]): Promise<boolean> {
    const moved = changesTo(documentKind, changes).filter(({ events }) => events.some(({ event }) => sourceIn(event)));
    if (moved.length === 0) return false;
    const uneven = await this.unevenFor(origin).catch(() => undefined);
    return moved.some(({ path }) => uneven?.includes(namespaceOf(path)) ?? true);
  }

  /**
   * Whether the caller may read a document and everything known to be inside it. Its original file contains all of
   * that.
   */
  allowsWhole(origin: Origin, document: string): Promise<boolean> {
    origin.reads?.add([`${document}${PLACES}`]);
    return this.#verdict(origin, READING, document, (sql, accessFilter) =>
      isWhollyVisible(sql, accessFilter, document),
    );
  }

  /**
   * An access check for files that may have no document. It includes the rules on the documents that they have held.
   */
  async fileTest(origin: Origin, right: Right): Promise<CompiledAccess["allowsFile"]> {
    return (await this.#readModels.query((sql) => this.#compiled(origin, [right], sql))).allowsFile;
  }

  /** The collections of which the caller may read some documents and not others. */
  async unevenFor(origin: Origin): Promise<readonly string[]> {
    return (await this.#knownOf(origin)).callerRules.unevenIn(READING);
  }

  async readability(origin: Origin, sql: Sql): Promise<Readability> {
    return readabilityOf(await this.accessFilter(origin, sql), await this.erasingFilter(origin, sql));
  }

  async accessFilter(origin: Origin, sql: Sql): Promise<AccessFilter> {
    return (await this.#compiled(origin, READING, sql)).accessFilter;
  }

  async erasingFilter(origin: Origin, sql: Sql): Promise<AccessFilter> {
    return (await this.#compiled(origin, ERASING, sql)).accessFilter;
  }

  async #verdict(
    origin: Origin,
    rights: readonly Right[],
    path: string,
    byPlaces: (sql: Sql, accessFilter: AccessFilter) => Promise<boolean>,
  ): Promise<boolean> {
    const { callerRules } = await this.#knownOf(origin);
    return (
      callerRules.verdict(rights, path) ??
      this.#readModels.query(async (sql) => byPlaces(sql, (await this.#compiled(origin, rights, sql)).accessFilter))
    );
  }

  async #knownOf(origin: Origin): Promise<Known> {
    const rules = await this.#access.rules();
    const key = keyOf(origin);
    const known = this.#known.get(key) ?? {
      rulesVersion: this.#rulesVersion,
      callerRules: new CallerRules(rules, origin),
      compiledByRights: new Map(),
    };
    this.#known.set(key, known);
    return known;
  }

  async #compiled(origin: Origin, rights: readonly Right[], sql: Sql): Promise<CompiledAccess> {
    for (;;) {
      const known = await this.#knownOf(origin);
      const kept = known.compiledByRights.get(rights.join());
      if (kept && (kept.version === undefined || kept.version === (await placesVersion(sql)))) return kept;
      const ruled = known.callerRules.ruledDocuments(rights);
      const version = ruled.size > 0 ? await placesVersion(sql) : undefined;
      const occurrences = ruled.size > 0 ? await occurrencesRuledBy(sql, [...ruled]) : [];
      // Rules that changed meanwhile may name documents whose occurrences are not among these.
      if (known.rulesVersion !== this.#rulesVersion) continue;
      const compiled = compileAccess(known.callerRules, rights, occurrences, version);
      known.compiledByRights.set(rights.join(), compiled);
      return compiled;
    }
  }
}
