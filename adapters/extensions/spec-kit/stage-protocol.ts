import type { Call, Scenario } from "../../../domain/extensions/spec-kit/scenario.ts";
import type { HostOptions } from "../../kernel/public.ts";
import type { Scratch } from "./scratch-store.ts";

// The messages between a host that runs a scenario and the process of the system under test.

export type StageSetup = Readonly<{
  scenario: Scenario;
  store: Scratch;
  /** The clock's time when the previous host was killed. */
  nowMs?: number | undefined;
  instance?: HostOptions["instance"];
}>;

export type StageRequest = Readonly<{ setup: StageSetup }> | Readonly<{ call: Call }>;
export type StageReply = Readonly<{ nowMs: number | undefined; fault?: string }>;
