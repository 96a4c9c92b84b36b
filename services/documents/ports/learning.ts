import type { Example } from "../../../domain/documents/labelling/examples.ts";
import type { Taxonomy } from "../../../domain/documents/labelling/taxonomy.ts";
import type { Trial } from "../../../domain/documents/learning/learner.ts";
import type { Material } from "../../../domain/documents/learning/teaching.ts";
import type { Term } from "../../../domain/documents/taxonomy/term.ts";
import type { Models, PackFacts } from "./models.ts";

/**
 * Heads that a partition has learned. `id` differs for any two, and `read` is called only if they are not at hand.
 * `roles` are those of the partition's own taxonomy.
 */
export type LearnedHeads = Readonly<{ id: string; read(): Promise<string>; roles(): Promise<PackFacts["roles"]> }>;

export type Training = Readonly<{
  pack: string;
  terms: readonly Term[];
  corrected: Material;
  keptOut: readonly Example[];
  /** The heads to beat. Default: those that the terms alone give. */
  incumbent: string | undefined;
}>;

/** Without heads, the incumbent or else the pack's own are best. There is a trial only if there were corrections. */
export type Trained = Readonly<{ heads?: string | undefined; trial?: Trial | undefined }>;

/** Only the host's own models learn, so nothing learned leaves it. */
export interface LocalModels extends Models {
  /** The same models, labelling with these heads in place of the pack's. */
  withHeads(heads: LearnedHeads): Models;

  /** `version` changes with the pack's heads and taxonomy. No model is fetched for it. */
  describe(pack: string): Promise<Readonly<{ version: string; taxonomy: Taxonomy }>>;

  /** Rejects with `InvalidArgument` if an example of the term cannot be used in this taxonomy. */
  checkExamples(pack: string, taxonomy: Taxonomy, term: Term): Promise<void>;

  train(training: Training): Promise<Trained>;
}
