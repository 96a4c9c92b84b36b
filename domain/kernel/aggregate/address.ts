import { HeddleError } from "../errors.ts";
import { parsePath } from "../path.ts";

/** The prefix of every user aggregate's stream name. It lets a host recognise these streams without the user's code. */
export const AGGREGATE_CATEGORY = "aggregate";

/** Segments that start with "_" are reserved, so an aggregate is never inside a job, a thread or a binding. */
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
  const rule = `An aggregate's path is SCOPE/_Aggregate/NAME/ID. Its id has no "/", and no other segment starts with "_".`;
  throw new HeddleError("InvalidPath", `No aggregate can be at ${path}. ${rule}`);
}

export function aggregatePath({ scope, name, id }: Address): string {
  return parseAddress(`${parsePath(scope)}/_Aggregate/${name}/${parsePath(id)}`).path;
}
