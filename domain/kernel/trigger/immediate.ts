import { HeddleError } from "../errors.ts";
import { isObject } from "../json.ts";

// A promise is always truthy and always serialises to `{}`, so an async predicate would silently give wrong results.

const refusal = (what: string): HeddleError =>
  new HeddleError(
    "InvalidArgument",
    `${what} must be a function that is not async. Move asynchronous work into the job.`,
  );

export function checkImmediate(given: unknown, what: string): void {
  if (typeof given !== "function" || given.constructor.name === "AsyncFunction") throw refusal(what);
}

/** Refuses a result that is a promise. This catches functions that return one without being declared async. */
export function atOnce<Result>(result: Result, what: string): Result {
  if (!isObject(result) || typeof result.then !== "function") return result;
  Promise.resolve(result).catch(() => {});
  throw refusal(what);
}
