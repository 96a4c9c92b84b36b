import type { Json, JsonObject } from "../json.ts";

/** A class that is neither built in nor Heddle's, with the names of its methods and getters. */
export type OwnClass = Readonly<{ name: string; members: readonly string[] }>;

export type Lineage = Readonly<{
  /** The error's class, followed by its ancestors up to but excluding `base`. */
  classes: readonly OwnClass[];
  /** The nearest ancestor that is built into JavaScript or Heddle, and so exists in every process. */
  base: string;
  /** One of the classes was not declared with `extends`, so `instanceof` cannot be answered by its name. */
  isUntestable?: boolean | undefined;
}>;

export type ThrownError = Readonly<{
  className: string;
  /** This is absent if the error's class is built into JavaScript or Heddle. */
  lineage?: Lineage | undefined;
  name: string;
  message: string;
  /** The result of the error's `toString`, if it overrides the default. */
  text?: string | undefined;
  /** The error's own fields that are plain JSON, such as `code`. */
  fields?: JsonObject | undefined;
  /** The names of the fields that could not be stored. */
  missing?: readonly string[] | undefined;
  cause?: Thrown | undefined;
  /** The inner errors of an `AggregateError`. */
  errors?: readonly Thrown[] | undefined;
}>;

/** What a step threw, to the extent that it can be stored in the log. */
export type Thrown =
  | ThrownError
  /** Plain JSON was thrown in place of an error. */
  | Readonly<{ value?: Json | undefined }>;

/** A failure of a step, wait or child that the handler continued from. It is final: every resume replays it. */
export type StepFailure = Readonly<{
  name: string;
  thrown: Thrown;
  /** The number of steps that had completed before the failure. */
  after: number;
  /** The handler's next call. It is stored only if `thrown` is incomplete, to detect a replay that diverges. */
  next?: string | undefined;
}>;

export const messageOfThrown = (thrown: Thrown): string =>
  "message" in thrown ? thrown.message : String(JSON.stringify(thrown.value));
