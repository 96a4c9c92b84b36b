import { type Feature, fact } from "./head.ts";
import type { Part } from "./places.ts";
import { fold } from "./words.ts";

/** A person, and how likely each role is for them. */
export type Member = Readonly<{ name: string; part: Part; chances: ReadonlyMap<string, number> }>;

/** Only a document's first persons are compared, which keeps the cost linear for a long list of names. */
const CAST_MAX = 12;
const WEIGHT = 1.2;

const namesOf = ({ name }: Member): string[] => fold(name).match(/\p{L}{3,}/gu) ?? [];

/**
 * Features from the other persons in a document: which roles they take, the writer's role, and the roles of those who
 * share a name with this person.
 */
export function companyFeatures(person: Member, everyone: readonly Member[]): Feature[] {
  const others = everyone.slice(0, CAST_MAX).filter((other) => other !== person);
  const ownNames = namesOf(person);
  const groups = {
    others,
    [`writer for ${person.part}`]: others.filter((other) => other.part === "writer"),
    kin: others.filter((other) => namesOf(other).some((name) => ownNames.includes(name))),
  };
  const features = [fact("company known", WEIGHT / 2)];
  for (const [group, members] of Object.entries(groups)) {
    for (const role of new Set(members.flatMap((member) => [...member.chances.keys()]))) {
      const chance = Math.max(...members.map((member) => member.chances.get(role) ?? 0));
      features.push(fact(`${group} ${role}`, WEIGHT * chance));
    }
  }
  return features;
}
