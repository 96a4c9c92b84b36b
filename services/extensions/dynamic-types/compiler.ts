import type { z } from "zod";
import type { Compiled } from "../../../domain/extensions/dynamic-type/release.ts";

/** Turns the source of a node type into its schema. */
export interface Compiler {
  /** Code runs only on the platform for which it was compiled. */
  readonly platform: string;
  /** Works away from the host's thread. Rejects with `Unavailable`, naming the stage, if it reaches no verdict. */
  compile(source: string, signal: AbortSignal): Promise<Compiled>;
  load(code: string): z.ZodType;
}
