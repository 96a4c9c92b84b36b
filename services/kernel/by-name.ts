import { HeddleError } from "../../domain/kernel/errors.ts";

/** Indexes items by name, and refuses duplicate names. `what` is a plural noun for the error message. */
export function byName<Named extends { name: string }>(what: string, all: readonly Named[]): Map<string, Named> {
  const named = new Map(all.map((one) => [one.name, one]));
  const twin = all.find((one) => named.get(one.name) !== one);
  if (twin) throw new HeddleError("InvalidArgument", `Two ${what} are called ${twin.name}.`);
  return named;
}
