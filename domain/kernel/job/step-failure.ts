import type { Json, JsonObject } from "../json.ts";

/** A class that is neither built in nor Heddle's, with the names of its methods and getters. */
export type OwnClass = Readonly<{ name: string; members: readonly string[] }>;

export type Lineage = Readonly<{
  /** The error's class, and then each that it extends, up to `base`. */
  classes: readonly OwnClass[];
  /** A class that every process has. */
  base: string;
  /** One of the classes was not declared with `extends`, so `instanceof` cannot be answered by its name. */
  isUntestable?: boolean | undefined;
}>;

export type ThrownError = Readonly<{
  className: string;
  /** Absent for a class that every process has. */
  lineage?: Lineage | undefined;
  name: string;
  message: string;
  /** What its own `toString` gave. */
  text?: string | undefined;
  /** Its own fields that are plain JSON, such as `code`. */
  fields?: JsonObject | undefined;
  /** The names of its other fields. */
  missing?: readonly string[] | undefined;
  cause?: Thrown | undefined;
  /** Those of an `AggregateError`. */
  errors?: readonly Thrown[] | undefined;
}>;

/** What a step threw, as far as the log can hold it. */
export type Thrown =
  | ThrownError
  /** Plain JSON was thrown in place of an error. */
  | Readonly<{ value?: Json | undefined }>;

/** A failure of a step, wait or child that the handler went on from. It is final: every resume gets it again. */
export type StepFailure = Readonly<{
  name: string;
  thrown: Thrown;
  /** How many completed steps came before it. */
  after: number;
  /** The call that the handler went on to. It is kept where `thrown` is not the whole error, to check a resume by. */
  next?: string | undefined;
}>;

export const messageOfThrown = (thrown: Thrown): string =>
  "message" in thrown ? thrown.message : String(JSON.stringify(thrown.value));
