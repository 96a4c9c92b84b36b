import { CONDITION_FORMS, conditionOf, typesSuiting } from "../../../domain/documents/fields/conditions.ts";
import type { DocumentFilters } from "../../../domain/documents/search/filters.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { typeOfField } from "../../../projections/documents/fields.ts";
import type { Caller, ContentHost } from "../host.ts";
import { readerOf } from "./locate.ts";

/**
 * Throws if a list or search was empty because a condition does not suit its field's type. Packs and partitions may give
 * one name different types, so the caller's documents decide.
 */
export async function refuseUnsuitedConditions(
  caller: Caller<ContentHost>,
  partition: string | undefined,
  { field = [] }: DocumentFilters,
): Promise<void> {
  const prefix = partition === undefined ? "" : `${partition}/`;
  for (const filter of field) {
    const condition = conditionOf(filter);
    if (!condition?.comparison) continue;
    const suited = typesSuiting(condition);
    const type = await caller.host.readModels.query(async (sql) =>
      typeOfField(sql, (await readerOf(caller, sql)).accessFilter, prefix, condition.name, suited),
    );
    if (type && !suited.includes(type)) {
      throw new HeddleError(
        "InvalidArgument",
        `Nothing can meet "${filter}", because ${condition.name} is ${CONDITION_FORMS[type]}.`,
      );
    }
  }
}
