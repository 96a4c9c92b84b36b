import { includes, type Permissions, type Right } from "../../kernel/access/permissions.ts";
import { collectionAbove, documentAt, holdsCollections, isLearned, placeRulesOf } from "../../kernel/access/places.ts";
import type { Rules } from "../../kernel/access/rules.ts";
import type { Range, Step } from "../../kernel/access/walk.ts";
import type { Origin } from "../../kernel/envelope.ts";
import { isWithin, partitionOf } from "../../kernel/path.ts";
import { learnerPath } from "../learning/learner.ts";

export const READING: readonly Right[] = ["Read"];

const includesAll = (held: Permissions, rights: readonly Right[]): boolean =>
  rights.every((right) => includes(held, right));

/**
 * Decides a caller's rights on documents from the access rules alone. In most collections the rights are the same
 * everywhere, so no check has to look up a document's places. An instance is valid until the rules change.
 */
export class CallerRules {
  /** The scopes whose rules apply to the caller. */
  readonly scopes: readonly string[];
  readonly #rules: Rules;
  readonly #origin: Origin;
  readonly #ranges = new Map<string, Range>();
  /** The partitions in which the caller may not be able to read every document. */
  readonly #partlyRead: ReadonlySet<string>;

  constructor(rules: Rules, origin: Origin) {
    this.#rules = rules;
    this.#origin = origin;
    this.scopes = rules.scopesFor(origin.actor);
    const inside = new Map<string, string[]>();
    for (const scope of this.scopes) {
      const collection = collectionAbove(scope);
      if (collection && !inside.get(collection)?.push(scope)) inside.set(collection, [scope]);
    }
    for (const [collection, scopes] of inside)
      this.#ranges.set(collection, rules.rangeBelow(origin, collection, scopes));
    const unread = this.scopes.filter((scope) => holdsCollections(scope) && !this.holdsAt(READING, scope));
    const isUnread = (scope: string) => scope !== partitionOf(scope) || !this.holdsAt(READING, `${scope}/_Ingest`);
    this.#partlyRead = new Set([...unread.filter(isUnread), ...this.unevenIn(READING)].map(partitionOf));
  }

  /** The collections in which the caller may hold the rights on some documents, and lack them on others. */
  unevenIn(rights: readonly Right[]): readonly string[] {
    return [...this.#ranges.keys()].filter((collection) => this.#isUneven(collection, rights));
  }

  /**
   * Whether the caller holds the rights, or undefined if that depends on a document's places. The rule nodes of places
   * reveal file names, so access to them needs the rights on the whole collection. A partition's learner holds counts
   * and scores over all of its documents, so it needs Read on all of them.
   */
  verdict(rights: readonly Right[], path: string): boolean | undefined {
    if (isLearned(path) && this.#partlyRead.has(partitionOf(path))) return false;
    const collection = collectionAbove(path);
    if (collection && this.#isUneven(collection, rights)) {
      if (documentAt(path)) return undefined;
      if (isWithin(path, placeRulesOf(collection))) return false;
    }
    return this.holdsAt(rights, path);
  }

  /** Checks the path alone, and ignores the places of documents. */
  holdsAt(rights: readonly Right[], path: string): boolean {
    return includesAll(this.#rules.permissionsOf(this.#origin, path), rights);
  }

  holdsAlong(rights: readonly Right[], steps: readonly Step[]): boolean {
    return includesAll(this.#rules.permissionsAlong(this.#origin, steps), rights);
  }

  /** The nodes outside collections on which the caller would hold the rights, if they could read more documents. */
  withheld(rights: readonly Right[]): readonly string[] {
    return Array.from(this.#partlyRead, learnerPath).filter((path) => this.holdsAt(rights, path));
  }

  /** The documents whose own rules may change a verdict. */
  ruledDocuments(rights: readonly Right[]): ReadonlySet<string> {
    const open = this.scopes.filter((scope) => this.verdict(rights, scope) === undefined);
    return new Set(open.flatMap((scope) => documentAt(scope) ?? []));
  }

  #isUneven(collection: string, rights: readonly Right[]): boolean {
    const range = this.#ranges.get(collection);
    return range !== undefined && includesAll(range.most, rights) && !includesAll(range.least, rights);
  }
}
