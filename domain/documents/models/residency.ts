import { z } from "zod";
import { type Decider, emit, nothing } from "../../kernel/decider.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";

/** Region names are compared exactly. For example, `eu-west-2` is in London, so it must not match `eu`. */
export const regionSchema = z
  .string()
  .toLowerCase()
  .regex(/^[a-z0-9][a-z0-9-]{0,62}$/, "A region has letters, digits and hyphens, such as eu.");

/**
 * The regions whose models may see a partition's text, pictures and queries. An empty list allows only the host's local
 * models.
 */
export type Residency = Readonly<{ regions: readonly string[] }>;

export type ResidencySet = Residency & Readonly<{ type: "ResidencySet" }>;

export const DEFAULT_RESIDENCY: Residency = { regions: ["eu"] };

export const residencyPath = (partition: string): string => `${partition}/_Residency`;

/** Whether a residency allows a model in this region. A model without a region is never allowed. */
export const fits = (region: string | undefined, { regions }: Residency): boolean =>
  region !== undefined && regions.includes(region);

const evolve = (_: Residency | null, { regions }: ResidencySet): Residency => ({ regions });

export const residency: Decider<Residency, Residency, ResidencySet> & NodeKind<Residency, ResidencySet> = {
  category: "residency",
  ...builtIn({ nodeType: "Residency", paths: /^[^/]+\/_Residency$/, evolveListed: evolve }),
  evolve,
  decide(state, wanted) {
    const regions = [...new Set(wanted.regions)].sort();
    return regions.join() === (state ?? DEFAULT_RESIDENCY).regions.join()
      ? nothing
      : emit({ type: "ResidencySet", regions });
  },
};
