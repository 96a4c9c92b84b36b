import type { z } from "zod";
import type { Compiled } from "../../../domain/extensions/dynamic-type/release.ts";

/** Turns the source of a node type into its schema. */
export interface Compiler {
  /** Code runs only on the platform for which it was compiled. */
  readonly platform: string;
  /** Compiles off the host's thread. If compilation cannot finish, rejects with `Unavailable` and names the stage. */
  compile(source: string, signal: AbortSignal): Promise<Compiled>;
  load(code: string): z.ZodType;
}
