import { z } from "zod";
import { LABEL_SETS, type LabelSet, labelName } from "../../../domain/documents/labelling/taxonomy.ts";
import {
  type Definition,
  definitionSchema,
  type Term,
  taxonomyPath,
  termKinds,
  termPath,
  withTerms,
} from "../../../domain/documents/taxonomy/term.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { call } from "../../kernel/modules/operation.ts";
import { text, texts } from "../../kernel/modules/shapes.ts";
import type { Caller, ModelsHost } from "../host.ts";
import { taxonomyOf, versionOf } from "../learning/labeller.ts";
import { type PackScope, packIn, packScope, partitionIn } from "./pack-scope.ts";

type Change = Readonly<{ description?: string | undefined; examples?: readonly string[] | undefined }>;

/** A role, message type or address kind. `node` is present if the partition has defined or changed it. */
export type TermView = Definition & Readonly<{ name: string; from: "pack" | "partition"; node?: string }>;

/** A pack's labels, with a partition's changes applied. */
export type TaxonomyView = Readonly<Record<LabelSet, readonly TermView[]>> &
  Readonly<{
    partition: string;
    pack: string;
    /** The taxonomy's version. Each document's labels record the version under which they were made. */
    version: string;
    removed: readonly Readonly<{ set: LabelSet; name: string }>[];
  }>;

/** Each term is a class of a head, and its examples are encoded at each training. */
const TERMS_MAX = 200;

const termName = z.object({ set: z.enum(LABEL_SETS), name: labelName.max(60) });

const label = { set: z.enum(LABEL_SETS), name: text };

const terms = z.array(
  z.object({ name: text, description: text, examples: texts, from: z.enum(["pack", "partition"]) }),
);
const output = z.object({ pack: text, version: text, roles: terms, messageTypes: terms, addressKinds: terms });

async function read({ host, origin }: Caller<ModelsHost>, scope: PackScope) {
  const partition = partitionIn(scope);
  await host.access.require(origin, "Read", taxonomyPath(partition));
  const pack = await packIn(host, scope);
  return { partition, pack, ...(await taxonomyOf(host, partition, pack)) };
}

async function viewOf(caller: Caller<ModelsHost>, scope: PackScope): Promise<TaxonomyView> {
  const { partition, pack, terms, whole } = await read(caller, scope);
  const viewsOf = (set: LabelSet) =>
    Object.entries(whole[set]).map(([name, definition]): TermView => {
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
    roles: viewsOf("roles"),
    messageTypes: viewsOf("messageTypes"),
    addressKinds: viewsOf("addressKinds"),
    removed: terms.filter((term) => "removed" in term).map(({ set, name }) => ({ set, name })),
  };
}

/**
 * Sets a partition's term to the result of `decide`, where null restores the pack's default. It needs Create and
 * Update.
 */
async function setTerm(
  caller: Caller<ModelsHost>,
  { set, name }: Pick<Term, "set" | "name">,
  scope: PackScope,
  decide: () => Promise<Term | null>,
): Promise<TaxonomyView> {
  const { host, origin } = caller;
  parseArgument(termName, { set, name }, "The label");
  const path = termPath(partitionIn(scope), set, name);
  for (const right of ["Create", "Update"] as const) await host.access.require(origin, right, path);
  await host.streams.execute(termKinds[set], path, await decide(), origin);
  return viewOf(caller, scope);
}

/**
 * `mesh.taxonomy` reads and changes a partition's labels. Each change starts jobs that train its heads and relabel its
 * documents.
 */
export const taxonomy = {
  /** Reads the pack's roles, message types and address kinds, with the partition's changes applied. */
  get: call("GET /taxonomy", {
    summary: "Read a partition's roles, message types and address kinds",
    options: packScope,
    output,
    access: "checked inside",
    method:
      (caller: Caller<ModelsHost>) =>
      (scope: PackScope = {}): Promise<TaxonomyView> =>
        viewOf(caller, scope),
  }),

  /** Adds or changes a label. Fields that the change omits keep their values. */
  define: call("PUT /taxonomy/label", {
    summary: "Add or change a role, message type or address kind",
    args: { ...label, change: z.strictObject({ description: text.optional(), examples: texts.optional() }) },
    options: packScope,
    output,
    access: "checked inside",
    method:
      (caller: Caller<ModelsHost>) =>
      (set: LabelSet, name: string, change: Change, scope: PackScope = {}): Promise<TaxonomyView> =>
        setTerm(caller, { set, name }, scope, async () => {
          const { pack, ofPack, terms, whole } = await read(caller, scope);
          const known = new Map(Object.entries({ ...ofPack[set], ...whole[set] })).get(name);
          const { description = known?.description, examples = known?.examples } = change;
          const term = { set, name, ...parseArgument(definitionSchema, { description, examples }, "The definition") };
          if (!known && terms.length >= TERMS_MAX) {
            throw new HeddleError(
              "TooLarge",
              `A partition has at most ${TERMS_MAX} labels of its own. Remove one first.`,
            );
          }
          await caller.host.models.local.checkExamples(pack, withTerms(ofPack, [...terms, term]), term);
          return term;
        }),
  }),

  /** Removes a label, so that no model assigns it any more. Corrections that chose it still apply. */
  remove: call("DELETE /taxonomy/label", {
    summary: "Remove a role, message type or address kind",
    args: label,
    options: packScope,
    output,
    access: "checked inside",
    method:
      (caller: Caller<ModelsHost>) =>
      (set: LabelSet, name: string, scope: PackScope = {}): Promise<TaxonomyView> =>
        setTerm(caller, { set, name }, scope, async () => {
          const { ofPack, whole } = await read(caller, scope);
          const [names, isOfPack] = [Object.keys(whole[set]), Object.hasOwn(ofPack[set], name)];
          if (!names.includes(name) && !isOfPack) {
            throw new HeddleError("NodeNotFound", `"${name}" is not among the ${set}.`);
          }
          if (names.every((one) => one === name)) {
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
      (set: LabelSet, name: string, scope: PackScope = {}): Promise<TaxonomyView> =>
        setTerm(caller, { set, name }, scope, async () => null),
  }),
};
