import type { Example } from "../../../domain/documents/labelling/examples.ts";
import type { Taxonomy } from "../../../domain/documents/labelling/taxonomy.ts";
import type { Trial } from "../../../domain/documents/learning/learner.ts";
import type { Material } from "../../../domain/documents/learning/teaching.ts";
import type { Term } from "../../../domain/documents/taxonomy/term.ts";
import type { Models, PackFacts } from "./models.ts";

/**
 * Heads that a partition has learned. `id` is unique, and `read` is called only if the heads are not cached. `roles`
 * returns the roles of the partition's own taxonomy.
 */
export type LearnedHeads = Readonly<{ id: string; read(): Promise<string>; roles(): Promise<PackFacts["roles"]> }>;

export type Training = Readonly<{
  pack: string;
  terms: readonly Term[];
  corrected: Material;
  keptOut: readonly Example[];
  /** The heads that the new ones must match or beat. Default: heads trained on the terms alone. */
  incumbent: string | undefined;
}>;

/**
 * `heads` is absent if the incumbent, or else the pack's own heads, are best. `trial` is present only if there were
 * corrections.
 */
export type Trained = Readonly<{ heads?: string | undefined; trial?: Trial | undefined }>;

/** Only local models are trained, so nothing learned is sent to a remote model. */
export interface LocalModels extends Models {
  /** The same models, labelling with these heads in place of the pack's. */
  withHeads(heads: LearnedHeads): Models;

  /** `version` changes with the pack's heads and taxonomy. No model is fetched for it. */
  describe(pack: string): Promise<Readonly<{ version: string; taxonomy: Taxonomy }>>;

  /** Rejects with `InvalidArgument` if an example of the term cannot be used in this taxonomy. */
  checkExamples(pack: string, taxonomy: Taxonomy, term: Term): Promise<void>;

  train(training: Training): Promise<Trained>;
}
