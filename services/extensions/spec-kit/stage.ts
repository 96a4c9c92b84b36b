import type { Call } from "../../../domain/extensions/spec-kit/scenario.ts";

/** A system under test, which starts empty and shares nothing with the host that drives it. */
export interface Stage {
  /** Rejects with the reason that the action failed or the check did not pass. */
  perform(call: Call): Promise<void>;
  /** Throws the system away. */
  close(): Promise<void>;
}
