import { HeddleError } from "../errors.ts";
import { parsePath } from "../path.ts";

/** Starts the names of the streams of all users' aggregates, so that a host knows them without their code. */
export const AGGREGATE_CATEGORY = "aggregate";

/** Segments that start with "_" are Heddle's own, so an aggregate never lies inside a job, a thread or a binding. */
const ADDRESS = /^([^/]+(?:\/[^/_][^/]*)*)\/_Aggregate\/([A-Za-z]\w*)\/([^/_][^/]*)$/;

/** An aggregate is the node `SCOPE/_Aggregate/NAME/ID`. Its scope is a partition, or any path in one. */
export type Address = Readonly<{ scope: string; name: string; id: string }>;

export function addressOf(path: string): Address | undefined {
  const [, scope, name, id] = (path.includes("/_Aggregate/") && ADDRESS.exec(path)) || [];
  return scope && name && id ? { scope, name, id } : undefined;
}

export function parseAddress(given: string): Address & Readonly<{ path: string }> {
  const path = parsePath(given);
  const address = addressOf(path);
  if (address) return { ...address, path };
  const rule = `An aggregate lies at SCOPE/_Aggregate/NAME/ID. Its id has no "/", and no other segment starts with "_".`;
  throw new HeddleError("InvalidPath", `No aggregate can be at ${path}. ${rule}`);
}

export function aggregatePath({ scope, name, id }: Address): string {
  return parseAddress(`${parsePath(scope)}/_Aggregate/${name}/${parsePath(id)}`).path;
}
