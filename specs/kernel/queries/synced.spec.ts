import { jest } from "@jest/globals";
import { defineNodeType, HeddleError, z } from "../../../adapters/sdk/index.ts";
import { ReadModels } from "../../../services/kernel/read-models/read-models.ts";
import { DATABASES, install } from "../../support/installation.ts";
import { afterwards, until } from "../../support/scratch.ts";

const Task = defineNodeType("Task", z.object({ status: z.string(), note: z.string().optional() }));

/** Records each result as the ids in it. */
function watch(results$) {
  const seen: string[] = [];
  const watched = { seen, last: undefined, shows: (ids: string) => until(() => seen.at(-1) === ids) };
  const subscription = results$.subscribe((result) => {
    watched.last = result;
    seen.push(result.items.map(({ path }) => path.split("/").at(-1)).join(" "));
  });
  afterwards(() => subscription.unsubscribe());
  return Object.assign(watched, { subscription });
}

describe("a synced query", () => {
  let heddle;
  let mesh;
  const put = (path: string, status = "open") => mesh.node(Task, path).create({ status });

  beforeAll(async () => {
    heddle = await install({ database: DATABASES.at(-1) });
    mesh = await heddle.open();
  });
  afterEach(() => jest.restoreAllMocks());

  test("combines its queries, emits first when all have answered, and always emits the whole result", async () => {
    await Promise.all([put("one/a"), put("one/b", "late"), put("one/c", "done")]);
    const { seen, shows } = watch(mesh.syncedQuery(Task, ["namespace:one status:open", "namespace:one -status:done"]));
    await shows("a b");
    await mesh.node("one/a").delete();
    await shows("b");
    await mesh.node(Task, "one/c").mergePatch({ status: "open" });
    await shows("c b");
    expect(seen).toEqual(["a b", "b", "c b"]);
  });

  test("emits nothing while its result is unchanged, and does not rerun for unrelated changes", async () => {
    await put("two/a");
    const { seen, shows } = watch(mesh.syncedQuery("namespace:two status:open select:id"));
    await shows("a");
    await mesh.node(Task, "two/a").mergePatch({ note: "not selected" });
    await put("two/b", "done");
    await put("two/c");
    await shows("a c");
    expect(seen).toEqual(["a", "a c"]);

    await mesh.query("path:two");
    const asked = jest.spyOn(ReadModels.prototype, "query");
    await mesh.query("path:two");
    const callsOfOneQuery = asked.mock.calls.length;
    asked.mockClear();
    await put("one/elsewhere");
    await mesh.query("path:two");
    expect(asked).toHaveBeenCalledTimes(callsOfOneQuery);
  });

  test("is not confused with one that differs only in its text", async () => {
    await Promise.all([put("three/a"), put("three/b", "done")]);
    const [open, done] = ["open", "done"].map((status) => watch(mesh.syncedQuery(`namespace:three status:${status}`)));
    await until(() => open.last && done.last);
    expect([open.seen, done.seen]).toEqual([["a"], ["b"]]);
  });

  test("keeps content that one of its queries selects, though another leaves it out", async () => {
    await Promise.all([put("four/a"), put("four/b")]);
    const watched = watch(mesh.syncedQuery(["path:four/a select:content", "namespace:four select:id"]));
    await watched.shows("a b");
    expect(watched.last.items).toStrictEqual([
      { path: "four/a", id: "a", content: expect.objectContaining({ status: "open" }) },
      { path: "four/b", id: "b" },
    ]);
  });

  test("follows the subscriber's rights", async () => {
    await mesh.access.createUser("ana");
    await put("five/a");
    const { seen, shows } = watch(mesh.as("ana").syncedQuery("namespace:five"));
    await shows("");
    await mesh.access.grant("five", "ana", "Viewer");
    await shows("a");
    await mesh.access.revoke("five", "ana", "Viewer");
    await put("five/secret");
    await shows("");
    expect(seen).toEqual(["", "a", ""]);
  });

  test("survives a rebuild and a temporary database failure, and completes when the mesh closes", async () => {
    await put("six/a");
    const { seen, shows, subscription } = watch(mesh.syncedQuery("namespace:six"));
    await shows("a");
    await mesh.rebuild();
    jest.spyOn(ReadModels.prototype, "query").mockRejectedValueOnce(new HeddleError("Unavailable", "It is down."));
    await put("six/b");
    await shows("a b");
    await mesh.close();
    expect([seen, subscription.closed]).toEqual([["a", "a b"], true]);
    expect(heddle.warnings).toEqual([expect.stringContaining("It is down.")]);
  });
});

test.each(DATABASES)("a synced query on %s shows what another host writes", async (database) => {
  const heddle = await install({ log: "EventStoreDB", database });
  const [here, there] = [await heddle.open(), await heddle.openAnother()];
  await there.node(Task, "acme/0").create({ status: "open" });
  // Hosts that share a PostgreSQL race to project each batch, and the loser must hear of it too.
  const watchers = [];
  for (const mesh of database === "PGlite" ? [here] : [here, there]) {
    watchers.push(watch(mesh.syncedQuery(Task, "sort:id-desc limit:1")));
    await watchers.at(-1).shows("0");
  }
  for (const id of ["1", "2", "3"]) {
    await there.node(Task, `acme/${id}`).create({ status: "open" });
    await Promise.all(watchers.map(({ shows }) => shows(id)));
  }
  for (const { seen } of watchers) expect(seen).toEqual(["0", "1", "2", "3"]);
});
