import { z } from "zod";
import { type FieldDefinition, fieldSchema, fieldShape } from "../../../domain/documents/fields/definition.ts";
import {
  type LabelSet,
  labelName,
  requireMessageTypes,
  TERM_SETS,
  type TermSet,
} from "../../../domain/documents/labelling/taxonomy.ts";
import {
  type AnyTerm,
  type Definition,
  definitionSchema,
  type FieldTerm,
  type Term,
  taxonomyPath,
  termKinds,
  termPath,
  withFieldTerms,
  withTerms,
} from "../../../domain/documents/taxonomy/term.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { fieldTermsOf } from "../../../projections/documents/learning-queries.ts";
import { call } from "../../kernel/modules/operation.ts";
import { text, texts } from "../../kernel/modules/shapes.ts";
import type { Caller, ModelsHost } from "../host.ts";
import { taxonomyOf, versionOf } from "../learning/labeller.ts";
import { type PackScope, packIn, packScope, partitionIn } from "./pack-scope.ts";

/** A label takes `description` and `examples`, and a field takes the properties of its definition. */
const changeShape = fieldShape.extend({ description: text, examples: texts.readonly() }).partial();
type Change = Readonly<z.input<typeof changeShape>>;

type Origin = Readonly<{ name: string; from: "pack" | "partition"; node?: string }>;

/** A role, message type or address kind. `node` is present if the partition has defined or changed it. */
export type TermView = Definition & Origin;

/** A field. `node` is present if the partition has defined or changed it. */
export type FieldView = FieldDefinition & Origin;

/** A pack's labels and fields, with a partition's changes applied. */
export type TaxonomyView = Readonly<Record<LabelSet, readonly TermView[]>> &
  Readonly<{
    partition: string;
    pack: string;
    /** The taxonomy's version. Each document's labels record the version under which they were made. */
    version: string;
    fields: readonly FieldView[];
    removed: readonly Readonly<{ set: TermSet; name: string }>[];
  }>;

/** Each term is a class of a head, and its examples are encoded at each training. */
const TERMS_MAX = 200;

/** Each field is looked for in every document. */
const FIELDS_MAX = 50;

const termName = z.object({ set: z.enum(TERM_SETS), name: labelName.max(60) });

const label = { set: z.enum(TERM_SETS), name: text };

const named = { name: text, from: z.enum(["pack", "partition"]) };
const terms = z.array(z.object({ ...named, description: text, examples: texts }));
const fields = z.array(z.object({ ...named, ...fieldShape.shape }));
const output = z.object({ pack: text, version: text, roles: terms, messageTypes: terms, addressKinds: terms, fields });

async function read({ host, origin }: Caller<ModelsHost>, scope: PackScope) {
  const partition = partitionIn(scope);
  await host.access.require(origin, "Read", taxonomyPath(partition));
  const pack = await packIn(host, scope);
  const { ofPack, terms, whole } = await taxonomyOf(host, partition, pack);
  const fieldTerms = await host.readModels.query((sql) => fieldTermsOf(sql, partition));
  const fields = withFieldTerms(ofPack.fields, fieldTerms);
  return { partition, pack, ofPack, terms, fieldTerms, whole: { ...whole, fields } };
}

async function viewOf(caller: Caller<ModelsHost>, scope: PackScope): Promise<TaxonomyView> {
  const { partition, pack, terms: labelTerms, fieldTerms, whole } = await read(caller, scope);
  const terms = [...labelTerms, ...fieldTerms];
  const viewsOf = <Defined>(set: TermSet, definitions: Readonly<Record<string, Defined>>) =>
    Object.entries(definitions).map(([name, definition]): Defined & Origin => {
      const isOwn = terms.some((term) => term.set === set && term.name === name && !("removed" in term));
      return {
        name,
        ...definition,
        ...(isOwn ? { from: "partition", node: termPath(partition, set, name) } : { from: "pack" }),
      };
    });
  return {
    partition,
    pack,
    version: versionOf(whole),
    roles: viewsOf("roles", whole.roles),
    messageTypes: viewsOf("messageTypes", whole.messageTypes),
    addressKinds: viewsOf("addressKinds", whole.addressKinds),
    fields: viewsOf("fields", whole.fields),
    removed: terms.filter((term) => "removed" in term).map(({ set, name }) => ({ set, name })),
  };
}

/**
 * Sets a partition's term to the result of `decide`, where null restores the pack's default. It needs Create and
 * Update.
 */
async function setTerm(
  caller: Caller<ModelsHost>,
  { set, name }: Pick<AnyTerm, "set" | "name">,
  scope: PackScope,
  decide: () => Promise<AnyTerm | null>,
): Promise<TaxonomyView> {
  const { host, origin } = caller;
  parseArgument(termName, { set, name }, "The label");
  const path = termPath(partitionIn(scope), set, name);
  for (const right of ["Create", "Update"] as const) await host.access.require(origin, right, path);
  await host.streams.execute(termKinds[set], path, await decide(), origin);
  return viewOf(caller, scope);
}

const changed = (known: object | undefined, change: Change) => ({
  ...known,
  ...Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined)),
});

async function labelTerm(
  caller: Caller<ModelsHost>,
  set: LabelSet,
  name: string,
  change: Change,
  scope: PackScope,
): Promise<Term> {
  const { pack, ofPack, terms, whole } = await read(caller, scope);
  const known = new Map(Object.entries({ ...ofPack[set], ...whole[set] })).get(name);
  const term = { set, name, ...parseArgument(definitionSchema, changed(known, change), "The definition") };
  if (!known && terms.length >= TERMS_MAX) {
    throw new HeddleError("TooLarge", `A partition has at most ${TERMS_MAX} labels of its own. Remove one first.`);
  }
  await caller.host.models.local.checkExamples(pack, withTerms(ofPack, [...terms, term]), term);
  return term;
}

async function fieldTerm(
  caller: Caller<ModelsHost>,
  name: string,
  change: Change,
  scope: PackScope,
): Promise<FieldTerm> {
  const { ofPack, fieldTerms, whole } = await read(caller, scope);
  const known = new Map(Object.entries({ ...ofPack.fields, ...whole.fields })).get(name);
  const definition = parseArgument(fieldSchema, changed(known, change), "The definition");
  if (change.messageTypes) requireMessageTypes(whole, definition, `The field ${name}`);
  if (!known && fieldTerms.length >= FIELDS_MAX) {
    throw new HeddleError("TooLarge", `A partition has at most ${FIELDS_MAX} fields of its own. Remove one first.`);
  }
  return { set: "fields", name, definition };
}

/**
 * `mesh.taxonomy` reads and changes a partition's labels. Each change starts jobs that train its heads and relabel its
 * documents.
 */
export const taxonomy = {
  /** Reads the pack's roles, message types, address kinds and fields, with the partition's changes applied. */
  get: call("GET /taxonomy", {
    summary: "Read a partition's roles, message types, address kinds and fields",
    options: packScope,
    output,
    access: "checked inside",
    method:
      (caller: Caller<ModelsHost>) =>
      (scope: PackScope = {}): Promise<TaxonomyView> =>
        viewOf(caller, scope),
  }),

  /** Adds or changes a label or a field. Properties that the change omits keep their values. */
  define: call("PUT /taxonomy/label", {
    summary: "Add or change a role, message type, address kind or field",
    args: { ...label, change: changeShape },
    options: packScope,
    output,
    access: "checked inside",
    method:
      (caller: Caller<ModelsHost>) =>
      (set: TermSet, name: string, change: Change, scope: PackScope = {}): Promise<TaxonomyView> =>
        setTerm(caller, { set, name }, scope, () =>
          set === "fields" ? fieldTerm(caller, name, change, scope) : labelTerm(caller, set, name, change, scope),
        ),
  }),

  /** Removes a label, so that no model assigns it any more. Corrections that chose it still apply. */
  remove: call("DELETE /taxonomy/label", {
    summary: "Remove a role, message type, address kind or field",
    args: label,
    options: packScope,
    output,
    access: "checked inside",
    method:
      (caller: Caller<ModelsHost>) =>
      (set: TermSet, name: string, scope: PackScope = {}): Promise<TaxonomyView> =>
        setTerm(caller, { set, name }, scope, async () => {
          const { ofPack, whole } = await read(caller, scope);
          const [names, isOfPack] = [Object.keys(whole[set]), Object.hasOwn(ofPack[set], name)];
          if (!names.includes(name) && !isOfPack) {
            throw new HeddleError("NodeNotFound", `"${name}" is not among the ${set}.`);
          }
          if (set !== "fields" && names.every((one) => one === name)) {
            throw new HeddleError("Conflict", `"${name}" is the last of the ${set}. Define another first.`);
          }
          return isOfPack ? { set, name, removed: true } : null;
        }),
  }),

  /** Undoes the partition's change or removal of a label, which restores the pack's default. */
  reset: call("POST /taxonomy/label/reset", {
    summary: "Restore the pack's default for a label",
    args: label,
    options: packScope,
    output,
    access: "checked inside",
    method:
      (caller: Caller<ModelsHost>) =>
      (set: TermSet, name: string, scope: PackScope = {}): Promise<TaxonomyView> =>
        setTerm(caller, { set, name }, scope, async () => null),
  }),
};
