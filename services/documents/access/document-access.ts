import { LRUCache } from "lru-cache";
import { Outlook, READING } from "../../../domain/documents/access/outlook.ts";
import type { SourceName } from "../../../domain/documents/document/state.ts";
import type { Right } from "../../../domain/kernel/access/permissions.ts";
import { PLACES } from "../../../domain/kernel/access/places.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import type { Sight } from "../../../projections/documents/sight.ts";
import {
  isContentInSight,
  isInSight,
  isSourceInSight,
  isWholeInSight,
  placesVersion,
  staysRuledBy,
} from "../../../projections/documents/stay-queries.ts";
import { type Survey, surveyOf } from "../../../projections/documents/survey.ts";
import type { Sql } from "../../../projections/kernel/sql.ts";
import type { RulesFollower } from "../../kernel/access/rules-follower.ts";

export type Query = <Answer>(read: (sql: Sql) => Promise<Answer>) => Promise<Answer>;

type Known = Readonly<{ era: number; outlook: Outlook; surveys: Map<string, Survey> }>;

const ERASING: readonly Right[] = ["Read", "Delete"];

export const keyOf = ({ actor, token }: Origin): string => `${token ? "token" : "person"} ${actor}`;

/** Rights on documents, which follow their places. It asks the read models only where the rules leave a verdict open. */
export class DocumentAccess {
  readonly #follower: RulesFollower;
  readonly #query: Query;
  readonly #known = new LRUCache<string, Known>({ max: 1_000 });
  /** Counts the changes of the rules. */
  #era = 0;

  constructor(follower: RulesFollower, query: Query) {
    this.#follower = follower;
    this.#query = query;
    follower.changes$.subscribe(() => {
      this.#era++;
      this.#known.clear();
    });
  }

  /** Of any path that draws on documents. A document that nobody has met takes the right on the whole collection. */
  allows(origin: Origin, right: Right, path: string): Promise<boolean> {
    return this.#verdict(origin, [right], path, (sql, sight) => isInSight(sql, sight, path));
  }

  /** A document's text and all that is drawn from it, as against its events. */
  async allowsContent(origin: Origin, path: string): Promise<boolean> {
    const { outlook } = await this.#knownOf(origin);
    if (outlook.verdict(ERASING, path)) return true;
    if (outlook.verdict(READING, path) === false) return false;
    return this.#query(async (sql) =>
      isContentInSight(sql, await this.sight(origin, sql), await this.erasingSight(origin, sql), path),
    );
  }

  /** Whether a reader of a document may learn that it was met there. */
  async showsSource(origin: Origin, document: string, source: SourceName): Promise<boolean> {
    const isShown = await this.#verdict(origin, READING, document, (sql, sight) =>
      isSourceInSight(sql, sight, document, source),
    );
    if (isShown) origin.reads?.add([`${document}${PLACES}`]);
    return isShown;
  }

  /** Whether the caller may read a document and all that is on record inside it, as its original shows all of that. */
  allowsWhole(origin: Origin, document: string): Promise<boolean> {
    origin.reads?.add([`${document}${PLACES}`]);
    return this.#verdict(origin, READING, document, (sql, sight) => isWholeInSight(sql, sight, document));
  }

  /** For files that may hold no document. The rules of the documents that they have held count. */
  async fileTest(origin: Origin, right: Right): Promise<Survey["allowsFile"]> {
    return (await this.#query((sql) => this.#survey(origin, [right], sql))).allowsFile;
  }

  /** The collections of which the caller may read some documents and not others. */
  async unevenFor(origin: Origin): Promise<readonly string[]> {
    return (await this.#knownOf(origin)).outlook.unevenIn(READING);
  }

  async sight(origin: Origin, sql: Sql): Promise<Sight> {
    return (await this.#survey(origin, READING, sql)).sight;
  }

  async erasingSight(origin: Origin, sql: Sql): Promise<Sight> {
    return (await this.#survey(origin, ERASING, sql)).sight;
  }

  async #verdict(
    origin: Origin,
    rights: readonly Right[],
    path: string,
    byPlaces: (sql: Sql, sight: Sight) => Promise<boolean>,
  ): Promise<boolean> {
    const { outlook } = await this.#knownOf(origin);
    return (
      outlook.verdict(rights, path) ??
      this.#query(async (sql) => byPlaces(sql, (await this.#survey(origin, rights, sql)).sight))
    );
  }

  async #knownOf(origin: Origin): Promise<Known> {
    await this.#follower.reached();
    const key = keyOf(origin);
    const known = this.#known.get(key) ?? {
      era: this.#era,
      outlook: new Outlook(this.#follower.rules, origin),
      surveys: new Map(),
    };
    this.#known.set(key, known);
    return known;
  }

  async #survey(origin: Origin, rights: readonly Right[], sql: Sql): Promise<Survey> {
    for (;;) {
      const known = await this.#knownOf(origin);
      const kept = known.surveys.get(rights.join());
      if (kept && (kept.version === undefined || kept.version === (await placesVersion(sql)))) return kept;
      const ruled = known.outlook.ruledDocuments(rights);
      const version = ruled.size > 0 ? await placesVersion(sql) : undefined;
      const stays = ruled.size > 0 ? await staysRuledBy(sql, [...ruled]) : [];
      // Rules that changed meanwhile may name documents whose stays are not among these.
      if (known.era !== this.#era) continue;
      const survey = surveyOf(known.outlook, rights, stays, version);
      known.surveys.set(rights.join(), survey);
      return survey;
    }
  }
}
