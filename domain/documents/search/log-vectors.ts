import { type Decider, emit, nothing } from "../../kernel/decider.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";
import type { StoredWindow } from "../document/content.ts";

/** A sealed log's last part grows if its job is retried, so `characters` says how much of it has been embedded. */
type Embedded = Readonly<{ log: string; index: number; model: string; characters: number }>;

export type LogPartEmbedded = Embedded & Readonly<{ type: "LogPartEmbedded"; windows: readonly StoredWindow[] }>;

export const logVectorsPathOf = (log: string, index: number): string => `${log}/_Vectors/${index}`;

export const covers = (held: Embedded | null, { model, characters }: Embedded): boolean =>
  held?.model === model && held.characters >= characters;

const evolve = (_: Embedded | null, { type, windows, ...embedded }: LogPartEmbedded): Embedded => embedded;

/** The vectors of one part of a log. They have their own stream, so that embedding never delays a job's log lines. */
export const logVectors: Decider<Embedded, LogPartEmbedded, LogPartEmbedded> & NodeKind<Embedded, LogPartEmbedded> = {
  category: "logvectors",
  ...builtIn({ nodeType: "JobLogVectors", paths: /^[^/]+\/_Job\/[^/]+\/_Log\/_Vectors\/\d+$/, evolveListed: evolve }),
  evolve,
  decide: (held, embedded) => (covers(held, embedded) ? nothing : emit(embedded)),
};
