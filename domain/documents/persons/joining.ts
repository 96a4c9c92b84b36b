import { append } from "../labelling/merging.ts";
import type { FactKind } from "./facts.ts";
import type { Identity, Profile } from "./mention.ts";
import { fullerGiven, isInitial } from "./name.ts";

/** Profiles that share a link may be one person. A link is a piece of evidence together with a part of the name. */
export type Link = Readonly<{ kind: FactKind; evidence: string; name: string }>;

/** The kinds of evidence, from that which fewest people share to that which most do. */
const ROUNDS: readonly (readonly FactKind[])[] = [
  ["birthday"],
  ["email"],
  ["number"],
  ["phone", "address"],
  ["employer"],
];

/** A link that more identities share tells nothing, and would cost a comparison of each with each. */
const IDENTITIES_MAX = 50;

export function linksOf({ identity: { given, surname, birthday }, facts }: Profile): readonly Link[] {
  const [first = ""] = given;
  const hasGiven = first !== "" && !isInitial(first);
  return facts.flatMap(({ kind, keys }) =>
    keys.flatMap((key): Link[] => {
      const evidence = `${kind} ${key}`;

      const own = { kind, evidence, name: surname };
      // A surname can change. The given name, the birthday and one more fact then tell the person.
      const canRename = hasGiven && birthday && kind !== "birthday" && kind !== "employer";
      return canRename ? [own, { kind: "birthday", evidence: `${evidence} ${birthday}`, name: first }] : [own];
    }),
  );
}

/** What is known of a person who has both identities, or undefined if nobody can. */
export function combined(one: Identity, other: Identity): Identity | undefined {
  const given = fullerGiven(one.given, other.given);
  const traits = ["birthday", "sex", "generation"] as const;
  if (!given || traits.some((trait) => one[trait] && other[trait] && one[trait] !== other[trait])) return undefined;
  return {
    given,
    surname: one.surname,
    birthday: one.birthday ?? other.birthday,
    sex: one.sex ?? other.sex,
    generation: one.generation ?? other.generation,
  };
}

/** More than the surname must agree: a given name or initial, or within a household at least Mr or Mrs. */
const namesAgree = (one: Identity, other: Identity, kind: FactKind): boolean =>
  (one.given.length > 0 && other.given.length > 0) ||
  (kind !== "birthday" && kind !== "employer" && one.sex !== undefined && one.sex === other.sex);

type Group = { identity: Identity; members: string[]; isOnePerson: boolean };
type Linked = Readonly<{ kind: FactKind; ids: readonly string[] }>;

const signatureOf = ({ given, birthday, sex, generation }: Identity): string =>
  [given, birthday, sex, generation].join();

/** The groups that could be either of two different persons, as "J. Doe" could at the address of Jane and John. */
function ambiguousAmong(sharing: readonly (readonly Group[])[]): ReadonlySet<Group> {
  const ambiguous = new Set<Group>();
  const implied = new Map<Group, Identity>();
  for (const groups of sharing) {
    const identities = [...new Map(groups.map(({ identity }) => [signatureOf(identity), identity])).values()];
    for (const group of groups) {
      let identity = identities.length > IDENTITIES_MAX ? undefined : (implied.get(group) ?? group.identity);
      for (const other of identity ? identities : []) {
        if (identity && combined(group.identity, other)) identity = combined(identity, other);
      }
      if (identity) implied.set(group, identity);
      else ambiguous.add(group);
    }
  }
  return ambiguous;
}

/**
 * Joins profiles into persons, and returns the profiles' ids of each. A profile that is in none has too little evidence,
 * so that even two mentions with that very profile may be different persons. The result does not depend on the order of
 * the profiles, nor on those that no chain of links reaches.
 */
export function joinProfiles(
  profiles: ReadonlyMap<string, Profile>,
  counts: (link: Link) => boolean = () => true,
): readonly (readonly string[])[] {
  const groups = new Map<string, Group>();
  const byLink = new Map<string, string[]>();
  for (const [id, profile] of [...profiles].sort(([a], [b]) => (a < b ? -1 : 1))) {
    groups.set(id, { identity: profile.identity, members: [id], isOnePerson: false });
    for (const { kind, evidence, name } of linksOf(profile).filter(counts))
      append(byLink, `${kind}\n${evidence}\n${name}`, id);
  }
  const links = [...byLink]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([link, ids]): Linked => ({ kind: link.slice(0, link.indexOf("\n")) as FactKind, ids }));
  const groupOf = (id: string) => groups.get(id) as Group;

  function join(one: Group, other: Group, kind: FactKind): void {
    const identity = namesAgree(one.identity, other.identity, kind) && combined(one.identity, other.identity);
    if (!identity) return;
    const [kept, absorbed] = one.members.length < other.members.length ? [other, one] : [one, other];
    Object.assign(kept, { identity, isOnePerson: true });
    for (const id of kept === absorbed ? [] : absorbed.members) {
      kept.members.push(id);
      groups.set(id, kept);
    }
  }

  // The second pass uses the given names and birthdays that the first has brought together.
  for (const kinds of [...ROUNDS, ...ROUNDS]) {
    const round = links.filter(({ kind }) => kinds.includes(kind));
    const ambiguous = ambiguousAmong(round.map(({ ids }) => [...new Set(ids.map(groupOf))]));
    const clear = round.map(({ kind, ids }) => ({ kind, ids: ids.filter((id) => !ambiguous.has(groupOf(id))) }));
    for (const { kind, ids } of clear) {
      const firsts = new Map<string, string>();
      for (const id of ids) {
        const signature = signatureOf(groupOf(id).identity);
        if (!firsts.has(signature)) firsts.set(signature, id);
        for (const first of firsts.values()) join(groupOf(first), groupOf(id), kind);
      }
    }
  }
  return [...new Set(groups.values())].filter(({ isOnePerson }) => isOnePerson).map(({ members }) => members);
}
