import { type Decider, emit, nothing } from "../decider.ts";
import { builtIn, type NodeKind } from "../node/node.ts";

export type LogLevel = "info" | "warning" | "error";

export type LineLogged = Readonly<{ type: "LineLogged"; epoch: number; level: LogLevel; text: string }>;

/** The lines themselves are its events, so a long log burdens neither its job nor this state. */
export type JobLog = Readonly<{ epoch: number; lines: number; characters: number }>;

export const logPathOf = (job: string): string => `${job}/_Log`;

const evolve = (log: JobLog | null, { epoch, text }: LineLogged): JobLog => ({
  epoch,
  lines: (log?.lines ?? 0) + 1,
  characters: (log?.characters ?? 0) + text.length + 1,
});

export const jobLog: Decider<JobLog, LineLogged, LineLogged> & NodeKind<JobLog, LineLogged> = {
  category: "log",
  ...builtIn({ nodeType: "JobLog", paths: /^[^/]+\/_Job\/[^/]+\/_Log$/, evolveListed: evolve }),
  evolve,
  decide: (log, line) => (line.epoch < (log?.epoch ?? 0) ? nothing : emit(line)),
};
