import { defineNodeType, quote, z } from "../../../adapters/sdk/index.ts";
import { all, DATABASES, install } from "../../support/installation.ts";
import { range, until } from "../../support/scratch.ts";

const Item = defineNodeType("Item", z.looseObject({}));
const Folder = defineNodeType("Folder", z.object({}));

describe.each(DATABASES)("a query on %s", (database) => {
  let mesh;
  const pathsOf = async (text: string, asker = mesh) => (await asker.query(text)).items.map(({ path }) => path);
  const idsOf = async (text: string) => (await mesh.query(text)).items.map(({ id }) => id).join(" ");

  beforeAll(async () => {
    mesh = await (await install({ database })).open();
    const items = {
      a: [
        { status: "Open", price: 9, tags: ["red", "Blue"], maker: { homeTown: "Zürich" }, due: "2024-03-01" },
        { name: "apple tree", order: 2, category: "Plants" },
      ],
      b: [
        { status: "closed", price: 10.5, tags: [], note: "100% sure_thing", lines: [{ sku: "x1" }, { sku: "y2" }] },
        { name: "Banana", order: 10, state: "Transient" },
      ],
      c: [{ status: "", price: 100, paid: true, note: 'say "a|b*"\nÉCOLE', due: "2025-01-01" }, { name: "Éclair" }],
      d: [{ status: null, price: "free", limit: 3, stray: "\n\u0303" }, {}],
    };
    for (const [id, [content, details]] of Object.entries(items))
      await mesh.node(Item, `shop/${id}`).create(content, details);
    const tree = [
      "t/a",
      "t/a/b",
      "t/a/b/c",
      "t/a/gap/d",
      "t/a/gap/d/e",
      "t/a-z",
      "t/ab",
      "t/a/_Comment/1",
      "t/a/_Own/2",
    ];
    for (const path of tree) await mesh.node(Folder, path).create({});
    await mesh.access.createUser("ana");
  });

  test.each([
    ["status:open", "a"],
    ["STATUS:OPEN NodeType:item", "a"],
    ["-status:open", "b c d"],
    ["status:op*", "a"],
    ["status:*SED", "b"],
    ["status:*o*", "a b"],
    ["status:*", "a b"],
    ["status:", "c d"],
    ["-status:", "a b"],
    ['status:open|""', "a c d"],
    ["status:open|closed", "a b"],
    ["status:(open OR clo*)", "a b"],
    ["-status:(open OR closed)", "c d"],
    ["price:>9 price:<=100", "b c"],
    ["price:<10", "a"],
    ["price:10.50", "b"],
    ["price:free", "d"],
    ["due:>=2024-06", "c"],
    ["paid:true", "c"],
    ["tags:blue", "a"],
    ["tags:", "b c d"],
    ["lines.sku:Y2", "b"],
    ["maker.homeTown:ZÜRICH", "a"],
    ["content.MAKER.hometown:zu\u0308rich", "a"],
    ["content.limit:3", "d"],
    ['name:"Apple Tree"', "a"],
    ['name:"apple t"*', "a"],
    ["name:", "d"],
    ["-name:banana", "a c d"],
    ["order:>3", "b"],
    ["state:active version:1 createdBy:owner", "a c d"],
    ["note:*%*", "b"],
    ["note:1_0*", ""],
    [`note:*${quote('"a|b*"')}*`, "c"],
    [`name:${quote("x'); drop table heddle.nodes; --")} a'b\\c:$1`, ""],
    ["path:shop/* -path:shop/a", "b c d"],
    ["TREE apple", "a"],
    ['"tree apple"', ""],
    ["école", "c"],
    ["y2", "b"],
    ["plants", "a"],
    ["-banana", "a c d"],
    ["price", ""],
    ["sort:price", "a b c d"],
    ["sort:price-desc", "c b a d"],
    ["sort:name", "b a c d"],
    ["sort:lower(name)", "a b c d"],
    ["sort:upper(name)-desc", "c b a d"],
    ["sort:length(name)-desc,id-desc", "a c b d"],
    ["sort:length(tags)", "b a c d"],
    ["sort:order-desc limit:2", "b a"],
  ])("%s finds %j", async (text, expected) => {
    expect(await idsOf(`namespace:shop ${text}`)).toBe(expected);
  });

  test.each([
    ["path:t/a", "t/a"],
    ["path:T/A", ""],
    ["path:t/a|t/ab", "t/a t/ab"],
    ["namespace:t/a", "t/a/b"],
    ["path:t/a scope:children", "t/a/b"],
    ["namespace:t/a|t/a/gap", "t/a/b t/a/gap/d"],
    ["path:t/a/b scope:subtree", "t/a/b t/a/b/c"],
    ["namespace:t/a/b scope:subtree", "t/a/b/c"],
    ["path:t/a/gap scope:descendants", "t/a/gap/d t/a/gap/d/e"],
    ["path:t/a/gap/d/e scope:ancestors", "t t/a t/a/gap/d"],
    ["path:t/a/b scope:ancestorsAndSelf", "t t/a t/a/b"],
    ["path:t/a/b scope:hierarchy", "t t/a t/a/b t/a/b/c"],
    ["namespace:t/a/b scope:hierarchy", "t t/a t/a/b/c"],
    ["path:t/a scope:nextLevel", "t/a/_Comment/1 t/a/_Own/2 t/a/b t/a/gap/d"],
    ["path:t/a scope:nextLevel is:main", "t/a/_Own/2 t/a/b t/a/gap/d"],
    ["path:t/a scope:nextLevel context:search", "t/a/b t/a/gap/d"],
    ["mainNode:t/a", "t/a t/a/_Comment/1"],
    ["namespace: id:t|shop", "shop t"],
  ])("%s finds %j", async (text, expected) => {
    expect((await pathsOf(text)).join(" ")).toBe(expected);
  });

  test("leaves out what was not selected, so that omitted content never looks empty", async () => {
    expect((await mesh.query("path:t/a select:id,name")).items).toStrictEqual([{ path: "t/a", id: "a" }]);
    expect((await mesh.query("path:t/a select:content")).items).toEqual([{ path: "t/a", content: {} }]);
    expect((await mesh.query("path:shop/b select:name,PRICE,lines.sku,due")).items).toEqual([
      { path: "shop/b", name: "Banana", fields: { PRICE: 10.5, "lines.sku": ["x1", "y2"], due: null } },
    ]);
  });

  test("gives the same node as a read", async () => {
    expect((await mesh.query("path:shop/b")).items).toEqual([await mesh.node("shop/b").get()]);
  });

  test("with a type, finds only that type, and reports content that no longer fits", async () => {
    const Priced = defineNodeType("Item", z.object({ price: z.number(), currency: z.string().default("CHF") }));
    const { items, misfits } = await mesh.query(Priced, "path:shop|t scope:subtree");
    expect(items.map(({ content }) => `${content.price} ${content.currency}`)).toEqual([
      "9 CHF",
      "10.5 CHF",
      "100 CHF",
    ]);
    expect(misfits).toEqual([{ path: "shop/d", nodeType: "Item", fault: expect.stringContaining("price") }]);
  });

  test("pages through ties and gaps in any order, and a write between pages repeats nothing", async () => {
    await Promise.all(range(25).map((n) => mesh.node(Item, `many/${n}`).create(n % 5 ? { rank: n % 3 } : {})));
    for (const text of ["", "sort:rank", "sort:rank-desc,length(id)", "sort:rank limit:10", "limit:8"]) {
      const paged = await all((after) => mesh.query(`namespace:many ${text}`, { after, limit: 4 }));
      expect(paged).toEqual((await mesh.query(`namespace:many ${text}`)).items);
    }
    const first = await mesh.query("namespace:many sort:rank", { limit: 10 });
    await mesh.node(Item, "many/early").create({ rank: -1 });
    expect((await mesh.query("namespace:many sort:rank", { after: first.next })).items).toHaveLength(15);
    for (const after of [first.next, "nonsense"])
      await expect(mesh.query("namespace:many", { after })).rejects.toMatchObject({ code: "InvalidArgument" });
  });

  test("fills a limit with readable matches, and looks through unreadable nodes to the next level", async () => {
    const ana = mesh.as("ana");
    expect(await pathsOf("nodeType:Folder", ana)).toEqual([]);
    await mesh.access.grant("t/a/gap/d/e", "ana", "Viewer");
    await mesh.access.grant("t/ab", "ana", "Editor");
    expect(await pathsOf("nodeType:Folder limit:2", ana)).toEqual(["t/a/gap/d/e", "t/ab"]);
    expect(await pathsOf("path:t scope:nextLevel", ana)).toEqual(["t/a/gap/d/e", "t/ab"]);
    expect(await pathsOf("nodeType:Folder context:create", ana)).toEqual(["t/ab"]);
  });

  test("source:accessed finds what the caller has opened, the latest first", async () => {
    await mesh.access.createUser("ben");
    await mesh.access.grant("shop", "ben", "Viewer");
    const ben = mesh.as("ben");
    await ben.node("shop/a").open();
    await ben.node("shop/b").get();
    await mesh.node("shop/d").open();
    // Times are in milliseconds, and a tie goes to the first path.
    await until(
      async () => (await ben.node("shop/c").open()) && (await pathsOf("source:accessed", ben))[0] === "shop/c",
    );
    expect(await pathsOf("source:accessed", ben)).toEqual(["shop/c", "shop/a"]);
  });

  test("source:activity puts the node with the latest activity first", async () => {
    for (const id of ["idle", "x", "y"]) await mesh.node(Folder, `busy/${id}`).create({});
    const first = await mesh.node(Item, "busy/x/_Activity/1/log").create({});
    const later = mesh.node(Item, "busy/y/_Activity/1/log");
    await later.create({});
    for (let n = 0; (await later.update(() => ({ n }))).modifiedAt <= first.modifiedAt; ) n++;
    expect(await pathsOf("namespace:busy source:activity")).toEqual(["busy/y", "busy/x"]);
  });
});
