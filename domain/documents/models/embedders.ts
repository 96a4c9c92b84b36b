import { type Decider, emit, nothing } from "../../kernel/decider.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";
import { ADMIN_PARTITION } from "../../kernel/path.ts";

/** The remote embedding models that hosts were last started with, in their order, as `model in region`. */
export type Embedders = Readonly<{ models: readonly string[] }>;

export type EmbeddersChanged = Embedders & Readonly<{ type: "EmbeddersChanged" }>;

export const EMBEDDERS_PATH = `${ADMIN_PARTITION}/_Embedders`;

export const areSame = (known: Embedders | null, { models }: Embedders): boolean =>
  JSON.stringify(known?.models ?? []) === JSON.stringify(models);

const evolve = (_: Embedders | null, { models }: EmbeddersChanged): Embedders => ({ models });

export const embedders: Decider<Embedders, Embedders, EmbeddersChanged> & NodeKind<Embedders, EmbeddersChanged> = {
  category: "embedders",
  ...builtIn({ nodeType: "Embedders", paths: /^Admin\/_Embedders$/, evolveListed: evolve }),
  evolve,
  decide: (known, wanted) => (areSame(known, wanted) ? nothing : emit({ type: "EmbeddersChanged", ...wanted })),
};
