import { HeddleError } from "../errors.ts";
import { isObject } from "../json.ts";

// A promise is always truthy, and always the same as JSON. An async predicate would thus be wrong in silence.

const refusal = (what: string): HeddleError =>
  new HeddleError("InvalidArgument", `${what} must be a function that is not async. Do what takes time in the job.`);

export function checkImmediate(given: unknown, what: string): void {
  if (typeof given !== "function" || given.constructor.name === "AsyncFunction") throw refusal(what);
}

/** For a function that returns a promise without being declared async. */
export function atOnce<Result>(result: Result, what: string): Result {
  if (!isObject(result) || typeof result.then !== "function") return result;
  Promise.resolve(result).catch(() => {});
  throw refusal(what);
}
