// Generates calls of every read operation, with inputs that fit its schema and point at real data.
import { firstValueFrom, takeWhile, toArray } from "rxjs";
import { z } from "zod";
import * as modules from "../../../adapters/modules.ts";
import type { World } from "../../simulation/world.ts";
import { all } from "../../support/installation.ts";
import { range } from "../../support/scratch.ts";
import { ADMIN, type Twin } from "./build.ts";
import { CANARY, collectionOf, FOLDERS, PARTITIONS, type Plan, WORDS } from "./plan.ts";
import { USER } from "./rights.ts";
import { tally } from "./tally.ts";

const ALL_OPERATIONS = Object.values(modules).flatMap(({ operations = {} }) =>
  Object.entries(operations).flatMap(([subject, entries]) =>
    Object.entries<any>(entries).map(([member, entry]) => [`${subject}.${member}`, entry]),
  ),
);

export type Probe = { operation: string; input: Record<string, unknown> };

export const RANDOM_ID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|(?<=_approved\.\w+\.|_read-[\w-]+-\d+-)\w+/g;

const READS = ALL_OPERATIONS.filter(([, { verb }]) => verb === "GET");

/** The paths that either twin has, by kind. Ingestion jobs are left out, because anyone may learn about them. */
export async function namesIn(twins: Twin[], plan: Plan) {
  const found = await Promise.all(twins.map(({ admin }) => all<any>((after) => admin.query("", { after }))));
  const rows = found.flat().filter(({ path }) => PARTITIONS.includes(path.split("/")[0]) && !path.match(RANDOM_ID));
  const own = rows.filter(({ content }) => content?.jobType?.startsWith("heddle.")).map(({ path }) => path);
  const kinds: Record<string, string[]> = {};
  for (const { path, nodeType } of rows.filter((row) => !own.some((job) => row.path.startsWith(job)))) {
    kinds[nodeType] = [...new Set([...(kinds[nodeType] ?? []), path])].sort();
  }
  kinds.Place = plan.files.map(({ path }) => path);
  kinds.Part = kinds.Document.map((path) => `${path}/_DocumentPart/000000`);
  kinds.Root = [...PARTITIONS, ...PARTITIONS.map(collectionOf)];
  const files = kinds.Place.map((place) => place.split("/").slice(3).join("/"));
  const hashes = kinds.Document.map((path) => path.split("/").at(-1));
  const persons = new Set<string>();
  for (const { admin } of twins) {
    for (const { id } of await all<any>((after) => admin.persons.list({ name: "Okafor", after }))) {
      for (const mention of (await admin.persons.get(id)).mentions) persons.add(mention.id);
    }
  }
  return { kinds, files, persons: [...persons].sort(), documents: [...files, ...kinds.Document, ...hashes] };
}

type Names = Awaited<ReturnType<typeof namesIn>>;

function queryOf(world: World, { kinds }: Names): string {
  const word = () => world.pick([CANARY, "marimba", "plain", ...WORDS]);
  const terms = [
    word(),
    `-${word()}`,
    `nodeType:${world.pick(Object.keys(kinds))}`,
    `amount:>${world.between(0, 9)}`,
    `${world.pick(["result", "input.text", "failure.message", "question", "preview"])}:*${word()}*`,
    `sort:${world.pick(["amount", "name-desc", "result", "length(text)", "input.path"])}`,
    `select:${world.pick(["content", "result,status", "name"])}`,
    `limit:${world.between(1, 5)}`,
  ];
  const scope = world.pick(["children", "descendants", "descendants", "nextLevel"]);
  const place = `namespace:${world.pick(kinds.Root)} scope:${scope} -jobType:heddle.*`;
  return [place, ...terms.filter(() => world.chance(0.25))].join(" ");
}

function argumentFor(world: World, names: Names, { operation, field, schema, path }): unknown {
  const ofStorage = operation.startsWith("storage.");
  const choices: Record<string, unknown[]> = {
    name: ofStorage ? PARTITIONS.map((partition) => `${partition}-files`) : names.documents,
    query: operation.startsWith("mesh.") ? [queryOf(world, names)] : [CANARY, "usual terms", "copy", ...WORDS],
    queries: [[queryOf(world, names)]],
    path: operation.startsWith("documents.") ? [...FOLDERS, ...names.files, "*.txt", `${CANARY}*`] : [path],
    partition: PARTITIONS,
    namespace: names.kinds.Root,
    actor: [ADMIN, USER, "owner", "service:ingest"],
    person: ["Quillfeather", "Okafor", "Finch"],
    field: [["number"], [`number=${CANARY}-1`], ["total>8"], ["total<=7.00 EUR", "date"], ["date>=2027-08"]],
    nodeType: ["Note"],
    nodeTypes: [["Note"], ["Document", "Question"]],
    types: [
      ["NodeCreated", "NodePatched"],
      ["JobEnqueued", "JobSucceeded"],
    ],
    jobType: ["relay", "echo"],
    family: ["feed"],
    store: ["share"],
    limit: [2, 50],
    // A document's revisions have gaps for its secret places, and anyone may learn that.
    revision: path.includes("/_Ingest/") ? [undefined] : [0, 1],
    time: ["2100-01-01T00:00:00Z"],
    text: [true],
  };
  if (operation === "projections.query") {
    return { projection: tally.name, query: world.pick(Object.keys(tally.queries)), input: undefined }[field];
  }
  if (operation.startsWith("persons.")) {
    Object.assign(choices, { id: names.persons, name: choices.person, document: names.documents });
  }
  if (field in choices) return world.pick(choices[field]);
  if (schema.enum) return world.pick(schema.enum);
  if (schema.type === "array") return [argumentFor(world, names, { operation, field, schema: schema.items, path })];
  return { integer: world.between(0, 1), number: world.between(0, 1), boolean: true }[schema.type] ?? path;
}

/** Random values for these fields would only make a call fail. Every page is read anyway. */
const LEFT_OUT = ["after", "digest", "since", "until", "pack"];

/** An operation that takes a path is called once for each kind of node. */
export function probesOf(world: World, names: Names): Probe[] {
  return READS.flatMap(([operation, { input: shape }]) => {
    const { properties, required = [] } = z.toJSONSchema(shape, { io: "input" }) as any;
    const takesPath = required.some((field) => /^(path|owner|scope|node|job)$/.test(field));
    const anyKind = () => world.pick(Object.values(names.kinds));
    const kinds = takesPath
      ? Object.values(names.kinds)
      : range(/query|documents|changes|persons/i.test(operation) ? 6 : 3).map(anyKind);
    const probes = kinds.map((paths) => {
      const path = world.pick(paths);
      const fields = Object.keys(properties).filter(
        (field) =>
          required.includes(field) ||
          (!LEFT_OUT.includes(field) && world.chance(/revision|time/.test(field) ? 0.6 : 0.25)),
      );
      const values = fields.map((field) => [
        field,
        argumentFor(world, names, { operation, field, schema: properties[field], path }),
      ]);
      return JSON.stringify({ operation, input: Object.fromEntries(values) });
    });
    return [...new Set(probes)].map((probe) => JSON.parse(probe));
  });
}

async function answerOf(caller, { operation: name, input }: Probe): Promise<unknown> {
  const operation: any = caller.host.api.operations.get(name);
  const run = (more = {}) => operation.run(caller, operation.input.parse({ ...input, ...more }));
  if (name === "changes.pages$") {
    const pages$ = run().pipe(
      takeWhile(({ next }) => next, true),
      toArray(),
    );
    return { items: (await firstValueFrom<any[]>(pages$)).flatMap(({ items }) => items) };
  }
  if (operation.kind === "live") return firstValueFrom(run(), { defaultValue: "ended" });
  const first = await run();
  if (operation.kind === "download") return { ...first, bytes: Buffer.from(first.bytes).toString() };
  // Joins the pages, because their boundaries show gaps in the cursors, which anyone may learn.
  return first?.next ? { ...first, next: undefined, items: await all((after) => run({ after })) } : first;
}

/** A live operation that waits for something never answers. */
export const ask = (caller, probe: Probe): Promise<unknown> =>
  answerOf(caller, probe).catch(({ code, message, path }) => ({ error: code, message, path }));

export const isLive = ({ operation }: Probe) => READS.some(([name, { kind }]) => name === operation && kind === "live");
