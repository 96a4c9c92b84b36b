import { isInitial, type Name } from "../../../domain/documents/persons/name.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { PersonQueries, Placed } from "../../../projections/documents/person-queries.ts";
import { profilePrefix } from "../../../projections/documents/persons.ts";
import { inListOrder, type Resolved, type Resolver } from "./resolver.ts";

/** A person, and the mention under which a list has them. */
export type Listed = Readonly<{ person: Resolved; at: Placed }>;

export const START: Placed = { profile: "", id: "" };

export const cursorOf = ({ profile, id }: Placed): string => Buffer.from(`${id} ${profile}`).toString("base64url");

export function parseCursor(cursor: string): Placed {
  if (cursor === "") return START;
  const [, id, profile] = /^([0-9a-f-]+) ([^\0]+)$/.exec(Buffer.from(cursor, "base64url").toString()) ?? [];
  if (id && profile) return { id, profile };
  throw new HeddleError("InvalidArgument", "`after` must be the `next` value of an earlier page.");
}

/** The prefixes of the profiles whose names may be this one, in list order. */
export function prefixesOf(partition: string, { surname, given: [first] }: Name): readonly string[] {
  const exactly = (...given: string[]) => profilePrefix(partition, { surname, given });
  const startingWith = (...given: string[]) => exactly(...given).slice(0, -1);
  if (!first) return [startingWith()];
  const [initial = ""] = first;
  return isInitial(first) ? [exactly(), startingWith(initial)] : [exactly(), exactly(initial), exactly(first)];
}

/** Walks through the profiles with these prefixes, and gives each person once: at their first mention among them. */
export async function* personsWith(
  queries: PersonQueries,
  resolver: Resolver,
  prefixes: readonly string[],
  after: Placed,
  batchSize: number,
): AsyncGenerator<Listed> {
  const heads = new Map<Resolved, Placed | undefined>();
  function* listed(at: Placed): Generator<Listed> {
    const person = resolver.personOf(at);
    if (!heads.has(person)) {
      heads.set(
        person,
        person.firsts.find(({ profile }) => prefixes.some((prefix) => profile.startsWith(prefix))),
      );
    }
    if (heads.get(person)?.id === at.id) yield { person, at };
  }
  async function* othersAlone(first: Placed): AsyncGenerator<Listed> {
    for (let last = resolver.standsAlone(first) ? first : undefined; last; ) {
      const others = await queries.ofProfile(first.profile, { after: last.id, limit: batchSize });
      for (const other of others) yield* listed(other);
      last = others[batchSize - 1];
    }
  }

  if (after !== START && prefixes.some((prefix) => after.profile.startsWith(prefix))) {
    await resolver.load([after]);
    yield* othersAlone(after);
  }
  for (const prefix of prefixes) {
    // A person may have thousands of profiles, so the batches grow.
    for (let [last, limit] = [after as Placed | undefined, batchSize]; last; limit *= 2) {
      const firsts = await queries.firsts(prefix, { after: last.profile, limit });
      await resolver.load(firsts);
      for (const first of firsts) {
        yield* listed(first);
        yield* othersAlone(first);
      }
      last = firsts[limit - 1];
    }
  }
}

/** The persons of some mentions, each at the first of them. */
export function personsAmong(resolver: Resolver, mentions: readonly Placed[], after: Placed): readonly Listed[] {
  const firsts = new Map(
    mentions
      .toSorted(inListOrder)
      .toReversed()
      .map((at) => [resolver.personOf(at), at]),
  );
  return Array.from(firsts, ([person, at]) => ({ person, at }))
    .filter(({ at }) => inListOrder(at, after) > 0)
    .sort((a, b) => inListOrder(a.at, b.at));
}

export async function firstOf<Item>(items: AsyncIterable<Item> | Iterable<Item>, count: number): Promise<Item[]> {
  const taken: Item[] = [];
  for await (const item of items) if (taken.push(item) >= count) break;
  return taken;
}
