import { EXTRACTION_VERSION, type FieldRules } from "../../../domain/documents/fields/extract.ts";
import { withFieldTerms } from "../../../domain/documents/taxonomy/term.ts";
import { lessonsOf } from "../../../projections/documents/fields.ts";
import { fieldTermsOf } from "../../../projections/documents/learning-queries.ts";
import { derivedId } from "../../kernel/derived-id.ts";
import type { ModelsHost } from "../host.ts";
import { learnerOf } from "./labeller.ts";

/** `version` changes whenever the rules may give other fields. */
export type VersionedRules = FieldRules & Readonly<{ version: string }>;

/**
 * The fields of a pack as a partition has changed them, and what its corrections teach. `own` says how current those
 * must be, or that only the pack's fields are wanted.
 */
export async function fieldRulesOf(
  host: ModelsHost,
  partition: string,
  pack: string,
  own?: "everyHost" | "none",
): Promise<VersionedRules> {
  const { taxonomy } = await host.models.local.describe(pack);
  const [terms, taught] =
    own === "none"
      ? [[], []]
      : await host.readModels.query(
          (sql) => Promise.all([fieldTermsOf(sql, partition), lessonsOf(sql, partition)]),
          own,
        );
  const definitions = withFieldTerms(taxonomy.fields, terms);
  // The version outlives an erasure, so it is made from the corrections' random ids and not from their words.
  const version = derivedId(`${EXTRACTION_VERSION}`, JSON.stringify(definitions), taught.map(({ id }) => id).join());
  return { definitions, lessons: taught.map(({ lesson }) => lesson), version: version.slice(0, 12) };
}

/**
 * The rules for a document that is being ingested. A query would wait for the read models, so none is made for a
 * partition that has never had anything to learn. The relabelling at the end of the ingest checks again.
 */
export async function fieldRulesForIngest(host: ModelsHost, partition: string, pack: string): Promise<VersionedRules> {
  const { dueMs } = await learnerOf(host, partition);
  return fieldRulesOf(host, partition, pack, dueMs === 0 ? "none" : undefined);
}
