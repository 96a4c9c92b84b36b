import { append } from "../../../domain/documents/labelling/merging.ts";
import { combined, joinProfiles, type Link, linksOf } from "../../../domain/documents/persons/joining.ts";
import type { Identity, Profile } from "../../../domain/documents/persons/mention.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import type { DecisionRow, Members, PersonQueries, Placed } from "../../../projections/documents/person-queries.ts";
import { evidenceKey, linkKey } from "../../../projections/documents/persons.ts";

/** A person as one caller sees them. `firsts` has their first mention in each of their profiles. */
export type Resolved = Members & Readonly<{ firsts: readonly Placed[]; identity: Identity }>;

/** A number that this many surnames share is an organisation's, such as its hotline or its entry in a register. */
const SURNAMES_OF_COMMON = 12;

const mayBeCommon = ({ kind }: Link): boolean => kind === "number" || kind === "phone";

const NOBODY: Identity = { given: [], surname: "" };

/** The mentions of a bare profile share nothing but the name. What the first of them says must not stand for all. */
function asShared(row: Placed & Profile): Placed & Profile {
  const { given, surname } = row.identity;
  return row.profile.endsWith("/") ? { ...row, identity: { given: given.slice(0, 1), surname }, facts: [] } : row;
}

/** Works out who is who for one request. It loads only the profiles that evidence or a merge links to those asked for. */
export class Resolver {
  readonly #queries: PersonQueries;
  readonly #profiles = new Map<string, Placed & Profile>();
  /** The profiles that are one person's, by each of their ids. In any other profile, each mention stands alone. */
  readonly #joined = new Map<string, readonly string[]>();
  readonly #common = new Set<string>();
  readonly #decisions = new Map<string, DecisionRow>();
  /** The mentions that a piece was merged with. A piece is a group of joined profiles, or a mention that stands alone. */
  readonly #merged = new Map<string, Placed[]>();
  readonly #persons = new Map<string, Resolved>();

  constructor(queries: PersonQueries) {
    this.#queries = queries;
  }

  /** Call this before asking about a mention. */
  async load(mentions: readonly Placed[]): Promise<void> {
    const merges: DecisionRow[] = [];
    for (let wanted = mentions; wanted.length > 0; ) {
      const loaded = await this.#loadLinked(
        wanted.map(({ profile }) => profile).filter((id) => !this.#profiles.has(id)),
      );
      const decisions = loaded.length === 0 ? [] : await this.#queries.decisions(loaded);
      const added = decisions.filter(({ id }) => !this.#decisions.has(id));
      for (const decision of added) this.#decisions.set(decision.id, decision);
      for (const decision of added) if (decision.kind === "merge" && !decision.isOverridden) merges.push(decision);
      wanted = added.flatMap(({ mentions }) => mentions);
    }
    for (const { mentions } of merges) {
      for (const one of mentions) for (const other of mentions) append(this.#merged, this.#pieceOf(one), other);
    }
  }

  standsAlone({ profile }: Placed): boolean {
    return !this.#joined.has(profile);
  }

  /** Mentions of one person give the same object. */
  personOf(mention: Placed): Resolved {
    const known = this.#persons.get(this.#pieceOf(mention));
    if (known) return known;
    const pieces = new Map([[this.#pieceOf(mention), mention]]);
    for (const piece of pieces.keys()) {
      for (const other of this.#merged.get(piece) ?? []) pieces.set(this.#pieceOf(other), other);
    }
    const profiles = [...pieces.values()].flatMap(({ profile }) => this.#joined.get(profile) ?? []);
    const alone = [...pieces.values()].filter((one) => this.standsAlone(one));
    const firsts = [...profiles.flatMap((id) => this.#profiles.get(id) ?? []), ...alone].sort(inListOrder);
    const identities = firsts.flatMap(({ profile }) => this.#profiles.get(profile)?.identity ?? []);
    const identity = identities.reduce((all, one) => combined(all, one) ?? all, identities[0] ?? NOBODY);
    const person = { profiles, mentions: alone.map(({ id }) => id), firsts, identity };
    for (const piece of pieces.keys()) this.#persons.set(piece, person);
    return person;
  }

  decisionsAbout(person: Resolved): readonly DecisionRow[] {
    const isOwn = (mention: Placed) => this.personOf(mention) === person;
    return [...this.#decisions.values()]
      .filter(({ mentions }) => mentions.some(isOwn))
      .sort((a, b) => a.at.localeCompare(b.at));
  }

  #pieceOf({ id, profile }: Placed): string {
    return this.#joined.get(profile)?.[0] ?? id;
  }

  /** Loads and joins these profiles, and all that a chain of links reaches. Returns their ids. */
  async #loadLinked(ids: readonly string[]): Promise<readonly string[]> {
    const loaded = new Map<string, Placed & Profile>();
    const followed = new Set<string>();
    let found = ids.length === 0 ? [] : await this.#queries.profiles(ids, []);
    while (found.length > 0) {
      const links = new Map<string, Readonly<{ evidence: string; mayBeCommon: boolean }>>();
      for (const row of found.map(asShared)) {
        loaded.set(row.profile, row);
        const partition = partitionOf(row.profile);
        for (const link of linksOf(row)) {
          const key = linkKey(partition, link);
          if (!followed.has(key))
            links.set(key, { evidence: evidenceKey(partition, link), mayBeCommon: mayBeCommon(link) });
          followed.add(key);
        }
      }
      if (links.size === 0) break;
      const doubtful = [...links.values()].flatMap(({ evidence, mayBeCommon }) => (mayBeCommon ? [evidence] : []));
      for (const evidence of await this.#queries.common(doubtful, SURNAMES_OF_COMMON)) this.#common.add(evidence);
      const keys = [...links].flatMap(([key, { evidence }]) => (this.#common.has(evidence) ? [] : [key]));
      found = (await this.#queries.profiles([], keys)).filter(({ profile }) => !loaded.has(profile));
    }
    for (const [id, row] of loaded) this.#profiles.set(id, row);
    for (const partition of new Set(Array.from(loaded.keys(), partitionOf))) {
      const own = new Map([...loaded].filter(([id]) => partitionOf(id) === partition));
      const counts = (link: Link) => !mayBeCommon(link) || !this.#common.has(evidenceKey(partition, link));
      for (const group of joinProfiles(own, counts)) for (const id of group) this.#joined.set(id, group);
    }
    return [...loaded.keys()];
  }
}

/** The order of the database, which compares bytes. */
export const inListOrder = (a: Placed, b: Placed): number =>
  a.profile === b.profile
    ? Buffer.compare(Buffer.from(a.id), Buffer.from(b.id))
    : Buffer.compare(Buffer.from(a.profile), Buffer.from(b.profile));
