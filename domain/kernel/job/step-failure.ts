import type { Json, JsonObject } from "../json.ts";

/** What a step threw, as far as the log can hold it. */
export type Thrown =
  | Readonly<{
      className: string;
      name: string;
      message: string;
      /** Its own fields that are plain JSON, such as `code`. */
      fields?: JsonObject | undefined;
      cause?: Thrown | undefined;
    }>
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
