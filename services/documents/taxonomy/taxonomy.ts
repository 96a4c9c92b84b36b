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
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { DEFAULT_PARTITION, parseSegment } from "../../../domain/kernel/path.ts";
import { packsOf } from "../../../projections/documents/learning-queries.ts";
import type { DocumentsHost } from "../host.ts";
import { DEFAULT_PACK } from "../ingestion/run.ts";
import { taxonomyOf, versionOf } from "../learning/labeller.ts";

export type PackScope = Readonly<{
  /** Default: `default`. */
  partition?: string | undefined;
  /** One that ships with Heddle, or that the partition uses. Default: that of its last ingest, else `generic`. */
  pack?: string | undefined;
}>;

type Change = Readonly<{ description?: string | undefined; examples?: readonly string[] | undefined }>;

/** `node` is there for the partition's own. */
export type TermView = Definition & Readonly<{ name: string; from: "pack" | "partition"; node?: string }>;

export type TaxonomyView = Readonly<Record<LabelSet, readonly TermView[]>> &
  Readonly<{
    partition: string;
    pack: string;
    /** Labels name the version under which they were made. */
    version: string;
    removed: readonly Readonly<{ set: LabelSet; name: string }>[];
  }>;

/** Each term is a class of a head, and its examples are encoded at each training. */
const TERMS_MAX = 200;

const termName = z.object({ set: z.enum(LABEL_SETS), name: labelName.max(60) });

export const partitionIn = ({ partition = DEFAULT_PARTITION }: PackScope): string =>
  parseSegment(partition, "partition");

/** A folder's path would reach into the host's files, so it must be one that an admin has ingested with. */
export async function packIn(host: DocumentsHost, scope: PackScope): Promise<string> {
  const used = await host.readModels.query((sql) => packsOf(sql, partitionIn(scope)));
  const { pack = used[0] ?? DEFAULT_PACK } = scope;
  if (used.includes(pack) || /^[\w-]+$/.test(pack)) return pack;
  throw new HeddleError("InvalidArgument", `${partitionIn(scope)} has not been ingested with the pack ${pack}.`);
}

/** `mesh.taxonomy`. A change trains the partition's heads and relabels its documents, in jobs that start by themselves. */
export class Taxonomies {
  readonly #host: DocumentsHost;
  readonly #origin: Origin;

  constructor(host: DocumentsHost, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
  }

  /** The pack's roles, message types and address kinds, as the partition has changed them. */
  async get(scope: PackScope = {}): Promise<TaxonomyView> {
    const { partition, pack, terms, whole } = await this.#read(scope);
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

  /** Adds a label, or changes one. What is left out of a change stays as it is. */
  async define(set: LabelSet, name: string, change: Change, scope: PackScope = {}): Promise<TaxonomyView> {
    const path = await this.#pathToChange(set, name, scope);
    const { pack, ofPack, terms, whole } = await this.#read(scope);
    const known = new Map(Object.entries({ ...ofPack[set], ...whole[set] })).get(name);
    const { description = known?.description, examples = known?.examples } = change;
    const term: Term = { set, name, ...parseArgument(definitionSchema, { description, examples }, "The definition") };
    if (!known && terms.length >= TERMS_MAX) {
      throw new HeddleError("TooLarge", `A partition has at most ${TERMS_MAX} labels of its own. Remove one first.`);
    }
    await this.#host.models.local.checkExamples(pack, withTerms(ofPack, [...terms, term]), term);
    return this.#set(set, path, term, scope);
  }

  /** No model gives this label any more. Corrections that chose it still hold. */
  async remove(set: LabelSet, name: string, scope: PackScope = {}): Promise<TaxonomyView> {
    const path = await this.#pathToChange(set, name, scope);
    const { ofPack, whole } = await this.#read(scope);
    const [names, isOfPack] = [Object.keys(whole[set]), Object.hasOwn(ofPack[set], name)];
    if (!names.includes(name) && !isOfPack) throw new HeddleError("NodeNotFound", `"${name}" is not among the ${set}.`);
    if (names.every((one) => one === name)) {
      throw new HeddleError("Conflict", `"${name}" is the last of the ${set}. Define another first.`);
    }
    return this.#set(set, path, isOfPack ? { set, name, removed: true } : null, scope);
  }

  /** Undoes the partition's change or removal of a label, so that the pack's word holds again. */
  async reset(set: LabelSet, name: string, scope: PackScope = {}): Promise<TaxonomyView> {
    return this.#set(set, await this.#pathToChange(set, name, scope), null, scope);
  }

  async #read(scope: PackScope) {
    const partition = partitionIn(scope);
    await this.#host.access.require(this.#origin, "Read", taxonomyPath(partition));
    const pack = await packIn(this.#host, scope);
    return { partition, pack, ...(await taxonomyOf(this.#host, partition, pack)) };
  }

  async #pathToChange(set: LabelSet, name: string, scope: PackScope): Promise<string> {
    parseArgument(termName, { set, name }, "The label");
    const path = termPath(partitionIn(scope), set, name);
    for (const right of ["Create", "Update"] as const) await this.#host.access.require(this.#origin, right, path);
    return path;
  }

  async #set(set: LabelSet, path: string, term: Term | null, scope: PackScope): Promise<TaxonomyView> {
    await this.#host.streams.execute(termKinds[set], path, term, this.#origin);
    return this.get(scope);
  }
}
