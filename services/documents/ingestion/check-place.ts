import { collectionAbove, documentAt, placeName } from "../../../domain/kernel/access/places.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { idOf, partitionOf } from "../../../domain/kernel/path.ts";
import type { NamedBinding } from "../../../projections/documents/binding-queries.ts";
import type { StoresHost } from "../host.ts";
import { bindingsOf, collectionOf, delegationsOf, holderOf, placeIn } from "./overlap.ts";
import { plainNameOf, wordsOf } from "./recognise.ts";

/** If no file can ever be at this scope, returns the places that the caller probably meant. */
async function placesMeantBy(host: StoresHost, scope: string, collection: string) {
  const path = scope.slice(collection.length + 1);
  const bindings = await bindingsOf(host, partitionOf(scope));
  const named = bindings.find(({ name }) => name === idOf(collection));
  if (!named) {
    const wanted = wordsOf(idOf(collection));
    const isMeant = ({ name, container }: NamedBinding) =>
      container.kind === "folder" && [plainNameOf(name), wordsOf(container.path)].includes(wanted);
    return bindings.filter(isMeant).map((binding) => ({ binding, path }));
  }
  if (path === "" || documentAt(scope)) return [];
  const { given } = await delegationsOf(host, named);
  const asPlaces = given.map((one) => ({
    ...one,
    way: one.way && placeName(one.way),
    folder: one.folder && placeName(one.folder),
  }));
  const holder = holderOf(asPlaces, path);
  return holder ? [holder] : [];
}

/**
 * Rejects a scope at which a rule would miss the files that it is meant for. The error names only what the caller can
 * read.
 */
export async function checkPlace(host: StoresHost, origin: Origin, scope: string): Promise<void> {
  const collection = collectionAbove(`${scope}/`);
  if (!collection) return;
  const meant: string[] = [];
  for (const { binding, path } of await placesMeantBy(host, scope, collection))
    if (await host.access.allows(origin, "Read", collectionOf(binding))) meant.push(placeIn(binding, path));
  if (meant.length === 0) return;
  const advice = `Those files have their place at ${meant.join(" or ")}. Set the rule there.`;
  throw new HeddleError("InvalidArgument", `A rule on ${scope} would cover no file. ${advice}`);
}
