import { defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { collect, type Served, served } from "../../http/support.ts";
import { all } from "../../support/installation.ts";
import { range, until } from "../../support/scratch.ts";

const renamed = ({ amount, ...rest }) => (amount === undefined ? rest : { ...rest, total: amount });

const SCHEMAS = {
  Renaming: z.preprocess(renamed, z.object({ total: z.number() })),
  Defaulting: z.object({
    total: z.number(),
    currency: z.string().default("EUR"),
    address: z.object({ country: z.string().default("CH") }).prefault({}),
    lines: z.array(z.object({ unit: z.string().default("kg") })).default([]),
  }),
  Tidying: z.object({ code: z.string().trim().toUpperCase(), count: z.coerce.number() }),
  Computing: z.object({ net: z.number() }).transform(({ net }) => ({ net, gross: net * 2 })),
  Catching: z.object({ level: z.enum(["low", "high"]).catch("low") }),
  Scaling: z.object({ cents: z.number().transform((euros) => euros * 100) }),
  Parsing: z.object({ count: z.string().transform(Number) }),
  Sorting: z.object({
    people: z
      .array(z.object({ name: z.string() }))
      .transform((all) => all.toSorted((a, b) => (a.name < b.name ? -1 : 1))),
  }),
};

const typesNamed = (prefix: string) =>
  Object.fromEntries(Object.entries(SCHEMAS).map(([name, schema]) => [name, defineNodeType(prefix + name, schema)]));

const [known, unknown] = [typesNamed(""), typesNamed("Own")];

let host: Served;
beforeAll(async () => {
  host = await served({ mesh: { types: Object.values(known) } });
});

describe.each([
  ["an embedded mesh", "embedded", known],
  ["a client whose host has its types", "shared", known],
  ["a client whose host lacks its types", "own", unknown],
])("%s", (_, variant, { Renaming, Defaulting, Tidying, Computing, Catching, Scaling, Parsing, Sorting }) => {
  let mesh;
  beforeAll(async () => {
    mesh = variant === "embedded" ? host.mesh : await host.connect();
  });

  const at = (name: string) => `default/${variant}/${name}`;
  const refusal = { code: "ValidationFailed" };

  /** Stores content as an older program did, and opens it with today's type. */
  async function older(type, name: string, content: object) {
    await host.mesh.node(defineNodeType(type.name, z.looseObject({})), at(name)).create(content);
    return mesh.node(type, at(name));
  }

  const idsOf = async (type, folder: string, text: string, limit = 100) =>
    (await all((after) => mesh.query(type, `namespace:${at(folder)} ${text}`, { after, limit }))).map(({ id }) => id);

  test.each([
    ["recipe", (node) => node.update((draft) => void Object.assign(draft, { total: 999 }))],
    ["merge", (node) => node.mergePatch({ total: 999 })],
    ["patch", (node) => node.jsonPatch([{ op: "replace", path: "/total", value: 999 }])],
  ])("stores a %s of a renamed field, and keeps the fields that it does not know", async (name, write) => {
    const node = await older(Renaming, `renamed/${name}`, { amount: 200, newer: true });
    expect((await write(node)).content).toEqual({ total: 999, newer: true });
    expect((await node.get()).content).toEqual({ total: 999, newer: true });
  });

  test("stores a value that equals the default, so that a later default does not replace it", async () => {
    const node = await older(Defaulting, "pinned", { total: 1 });
    await node.update((draft) => void Object.assign(draft, { currency: "EUR" }));
    const Later = defineNodeType(Defaulting.name, z.object({ currency: z.string().default("USD") }));
    expect((await host.mesh.node(Later, node.path).get()).content.currency).toBe("EUR");
  });

  test("stores a value as the schema normalises it", async () => {
    const node = mesh.node(Tidying, at("tidied"));
    await node.create({ code: " a ", count: "1" });
    await Promise.all([node.mergePatch({ code: " b " }), node.mergePatch({ count: "2" })]);
    expect((await node.get()).content).toEqual({ code: "B", count: 2 });
  });

  test("refuses a write that the schema would ignore", async () => {
    const computed = mesh.node(Computing, at("computed"));
    await computed.create({ net: 1 });
    await expect(computed.mergePatch({ gross: 7 })).rejects.toMatchObject(refusal);
    expect((await computed.mergePatch({ net: 5 })).content).toEqual({ net: 5, gross: 10 });
    const caught = await older(Catching, "caught", { level: "high" });
    await expect(caught.mergePatch({ level: "medium" })).rejects.toMatchObject(refusal);
    expect((await caught.get()).content).toEqual({ level: "high" });
  });

  test("refuses a write that a read would change again, or reject", async () => {
    await expect(mesh.node(Scaling, at("scaled")).create({ cents: 2 })).rejects.toMatchObject(refusal);
    await expect(mesh.node(Parsing, at("parsed")).create({ count: "2" })).rejects.toMatchObject(refusal);
  });

  test("applies a transform once to what is stored, however it is read", async () => {
    const node = await older(Scaling, "once/a", { cents: 2 });
    const seen = collect(node.changes$);
    const { items } = await mesh.query(Scaling, `path:${node.path} cents:200`);
    const reads = [await node.get(), await until(() => seen.values[0]), ...items];
    expect(reads.map(({ content }) => content)).toEqual([{ cents: 200 }, { cents: 200 }, { cents: 200 }]);
  });

  test("keeps each item's unknown fields when the schema sorts a list", async () => {
    const node = await older(Sorting, "sorted", { people: [{ name: "Zoe", age: 9 }, { name: "Al" }] });
    await node.update((draft) => void draft.people.push({ name: "Bo" }));
    expect((await node.get()).content.people).toEqual([{ name: "Al" }, { name: "Bo" }, { name: "Zoe", age: 9 }]);
  });

  test("filters, searches, sorts, selects and pages by defaults", async () => {
    await older(Defaulting, "defaults/a", { total: 1, currency: "USD", address: { country: "US" } });
    await older(Defaulting, "defaults/b", { total: 2, lines: [{}] });
    await older(Defaulting, "defaults/c", { total: 3, currency: "CHF", address: {}, lines: [{ unit: "t" }] });
    await older(Defaulting, "defaults/d", { total: 4, currency: "EUR" });
    const expected = {
      "currency:EUR": "bd",
      "-currency:EUR": "ac",
      "currency:": "",
      eur: "bd",
      "currency:EUR total:>2": "d",
      "eur total:<4 sort:currency": "b",
      "address.country:CH": "bcd",
      "lines.unit:kg": "b",
      "sort:currency": "cbda",
      "sort:currency-desc limit:2": "ab",
    };
    for (const [text, ids] of Object.entries(expected)) {
      expect([text, (await idsOf(Defaulting, "defaults", text, 1)).join("")]).toEqual([text, ids]);
    }
    const { items } = await mesh.query(Defaulting, `path:${at("defaults/b")} select:currency`);
    expect(items[0].fields).toEqual({ currency: "EUR" });
  });

  test("finds a few matches among many nodes by a renamed field, on every repeat of the query", async () => {
    await Promise.all(range(300).map((amount) => older(Renaming, `many/${amount}`, { amount })));
    for (const total of [400, 401, 402]) {
      await mesh.node(Renaming, at("many/7")).mergePatch({ total });
      expect(await idsOf(Renaming, "many", "total:>297 sort:total-desc", 2)).toEqual(["7", "299", "298"]);
      expect(await idsOf(Renaming, "many", `total:7|99|${total}`)).toEqual(["7", "99"]);
    }
  });

  test("keeps a synced query in step with defaults", async () => {
    const seen = collect(mesh.syncedQuery(Defaulting, `namespace:${at("synced")} currency:EUR`));
    const holds = (count: number) => until(() => seen.values.at(-1)?.items.length === count);
    await holds(0);
    const node = await older(Defaulting, "synced/a", { total: 1 });
    await holds(1);
    await node.mergePatch({ currency: "USD" });
    await holds(0);
    expect(seen.values.map(({ items }) => items.length)).toEqual([0, 1, 0]);
  });
});

test("a read and a query without a type use the type that the host has loaded", async () => {
  await host.mesh.node(defineNodeType("Defaulting", z.looseObject({})), "default/untyped").create({ total: 1 });
  for (const mesh of [host.mesh, await host.connect()]) {
    const node = await mesh.node("default/untyped").get();
    expect(node.content.currency).toBe("EUR");
    expect((await mesh.query("path:default/untyped currency:EUR")).items).toEqual([node]);
  }
});

test("a query that needs the schema reveals nothing about nodes that the caller cannot read", async () => {
  await host.mesh.access.createUser("ana");
  await host.mesh.access.grant("default/open", "ana", "Viewer");
  const token = await host.tokenOf("ana");
  const Old = defineNodeType("Tidying", z.looseObject({}));
  await host.mesh.node(known.Tidying, "default/open/a").create({ code: "A", count: 1 });
  await host.mesh.node(Old, "default/open/b").create({ code: "a", count: "2" });
  const body = { nodeType: "Tidying", slices: [{ query: "count:2", limit: 5, lacking: [] }] };
  const ask = async () => [
    await host.mesh.as("ana").query(known.Tidying, "code:a sort:count-desc", { limit: 1 }),
    await (await host.send("POST /api/query/candidates", { token, body })).json(),
  ];
  const before = await ask();
  expect(before[0].items.map(({ id }) => id)).toEqual(["b"]);
  expect(before[1][0].map(({ node }) => node.id)).toEqual(["a", "b"]);
  for (const count of [3, 1_100]) {
    await Promise.all(
      range(count).map((i) => host.mesh.node(Old, `default/shut/${count}-${i}`).create({ code: "a", count: "9" })),
    );
    expect([await ask(), await ask()]).toEqual([before, before]);
  }
});
