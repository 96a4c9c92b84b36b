import { builtIn, type Decider, emit, type NodeKind, nothing } from "../../kernel/public.ts";

/** Lines and columns count from 1. */
export type Diagnostic = Readonly<{ message: string; code?: string; line?: number; column?: number }>;

/** A source that does not compile has diagnostics, and no code. */
export type Compiled = Readonly<{ code?: string | undefined; diagnostics: readonly Diagnostic[] }>;

/** The result of one compilation. It never changes. */
export type Release = Compiled & Readonly<{ source: string; platform: string }>;

type ReleaseEvent = { type: "ReleaseMade"; release: Release };

export const releasePath = (typePath: string, run: number): string => `${typePath}/_Release/${run}`;

const evolveListed = (_: unknown, { release }: ReleaseEvent) => ({
  status: release.code === undefined ? "Error" : "Ok",
  platform: release.platform,
});

export const release: Decider<Release, Release, ReleaseEvent> & NodeKind<Release, ReleaseEvent> = {
  category: "release",
  ...builtIn({ nodeType: "NodeTypeRelease", paths: /^Admin\/_NodeType\/[^/]+\/_Release\/[^/]+$/, evolveListed }),
  evolve: (_, event) => event.release,
  decide: (state, made) => (state ? nothing : emit({ type: "ReleaseMade", release: made })),
};
