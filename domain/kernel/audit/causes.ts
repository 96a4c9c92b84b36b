import { SYSTEM_ID } from "../access/subjects.ts";
import { causeAt, type Recorded } from "../envelope.ts";
import { HeddleError } from "../errors.ts";
import { job } from "../job/decider.ts";
import { parsePath } from "../path.ts";

type EventPlace = Readonly<{ path: string; revision: number }>;

/** The inverse of `causeAt`. */
export function parsePlace(text: string): EventPlace {
  const [, path, revision] = /^(.+)@(\d{1,15})$/s.exec(text) ?? [];
  if (path && revision) return { path: parsePath(path), revision: Number(revision) };
  throw new HeddleError("InvalidArgument", `"${text}" does not name an event. Use the form path@revision.`);
}

/** An event that Heddle adds to a job unprompted, such as its start, is caused by the job's previous event. */
export function causeOf({ path, revision, event, envelope }: Recorded): string | undefined {
  const isUnprompted = event.type === "JobStarted" || (envelope.actor === SYSTEM_ID && envelope.cause === undefined);
  return isUnprompted && revision > 0 && job.owns(path) ? causeAt(path, revision - 1) : envelope.cause;
}
